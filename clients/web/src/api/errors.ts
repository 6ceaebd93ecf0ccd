import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { ConnectError } from "@connectrpc/connect";

const REASON_FIELD = 1;
const METADATA_FIELD = 3;
const KEY_FIELD = 1;
const VALUE_FIELD = 2;

/** Every value of one string or message field. */
function valuesOf(message: Uint8Array, wanted: number): Uint8Array[] {
  const values = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len; ) {
    const [field, wireType] = reader.tag();
    if (field === wanted && wireType === WireType.LengthDelimited) values.push(reader.bytes());
    else reader.skip(wireType);
  }
  return values;
}

const textOf = (message: Uint8Array, field: number) => new TextDecoder().decode(valuesOf(message, field)[0]);

/** A refusal's google.rpc.ErrorInfo, which is empty if it has none. */
function infoOf(error: unknown): Uint8Array {
  for (const detail of error instanceof ConnectError ? error.details : []) {
    if ("type" in detail && detail.type === "google.rpc.ErrorInfo") return detail.value;
  }
  return new Uint8Array();
}

/** The stable reason of a refusal, or "" if it has none. */
export const reasonOf = (error: unknown) => textOf(infoOf(error), REASON_FIELD);

export function metadataOf(error: unknown): Record<string, string> {
  const entries = valuesOf(infoOf(error), METADATA_FIELD);
  return Object.fromEntries(entries.map((entry) => [textOf(entry, KEY_FIELD), textOf(entry, VALUE_FIELD)]));
}

export const wantsKey = (error: unknown) =>
  ["API_KEY_MISSING", "API_KEY_INVALID", "ROLE_REQUIRED"].includes(reasonOf(error));

const OUTAGE_REASONS = ["", "STORE_UNAVAILABLE", "SHUTTING_DOWN", "DEADLINE_EXCEEDED"];
const LIMIT_REASONS = ["RATE_LIMITED", "TOO_MANY_CALLS", "TOO_MANY_STREAMS"];

/** The server gives every refusal a reason, so one without is the network's or a proxy's, whatever its code. */
export const isOutage = (error: unknown) => error instanceof ConnectError && OUTAGE_REASONS.includes(reasonOf(error));

/** Whether the same call may succeed later. */
export const isTransient = (error: unknown) => isOutage(error) || LIMIT_REASONS.includes(reasonOf(error));

const MOVED_ON = "The game moved on before your move arrived.";

/** For reasons whose message is written for programmers. */
const PLAIN_WORDS: Record<string, string> = {
  GAME_NOT_FOUND: "There is no such game. It may have been deleted.",
  TOURNAMENT_NOT_FOUND: "There is no such tournament.",
  BOT_NOT_FOUND: "There is no such bot. It may have been renamed.",
  JOIN_CODE_NOT_FOUND: "No seat has this join code. Check it, or ask for a new invitation.",
  SEAT_TAKEN: "Somebody has already taken this seat.",
  API_KEY_MISSING: "This server needs an API key for that.",
  API_KEY_INVALID: "The server does not know this API key. It may have been revoked.",
  ROLE_REQUIRED: "Your API key does not allow that.",
  TOKEN_INVALID: "The server does not recognise your seat in this game.",
  ANALYSIS_FORBIDDEN: "The engine is switched off while a tournament is being played.",
  SEARCH_QUEUE_FULL: "The engine is busy. Try again in a moment.",
  NOT_YOUR_TURN: "It is not your turn.",
  OPPONENTS_CELL: "That cell is another player's. Pick an empty one or one of your own.",
  GAME_OVER: "The game is over.",
  GAME_NOT_STARTED: "The game starts once every seat is taken.",
  ALREADY_OUT: "That player is already out.",
  GAME_CHANGED: "Somebody has joined or left meanwhile, so the game was not called off.",
  GAME_STARTED: "The game has begun. To leave it now, resign.",
  PLY_PASSED: MOVED_ON,
  PLAYER_MISMATCH: MOVED_ON,
};

/** How the server's messages refer to a player's name. */
const NAME_FIELD = /^(seats\[\d+\]\.)?name /;

export function explain(error: unknown): string {
  const reason = reasonOf(error);
  if (!reason && isTransient(error)) return "The server cannot be reached.";
  const message = PLAIN_WORDS[reason] ?? ConnectError.from(error).rawMessage.replace(NAME_FIELD, "a name ");
  return message.charAt(0).toUpperCase() + message.slice(1).replace(/\.?$/, ".");
}
