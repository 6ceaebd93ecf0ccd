import { BinaryReader } from "@bufbuild/protobuf/wire";
import { Code, ConnectError } from "@connectrpc/connect";

const REASON_FIELD = 1;

/** The stable reason in a refusal's google.rpc.ErrorInfo, or "" if it has none. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof ConnectError)) return "";
  for (const detail of error.details) {
    if (!("type" in detail) || detail.type !== "google.rpc.ErrorInfo") continue;
    const reader = new BinaryReader(detail.value);
    while (reader.pos < reader.len) {
      const [field, wireType] = reader.tag();
      if (field === REASON_FIELD) return reader.string();
      reader.skip(wireType);
    }
  }
  return "";
}

export const wantsKey = (error: unknown) =>
  ["API_KEY_MISSING", "API_KEY_INVALID", "ROLE_REQUIRED"].includes(reasonOf(error));

const PASSING_REASONS = [
  "STORE_UNAVAILABLE",
  "SHUTTING_DOWN",
  "RATE_LIMITED",
  "TOO_MANY_CALLS",
  "TOO_MANY_STREAMS",
  "DEADLINE_EXCEEDED",
];
const LASTING_CODES = [Code.PermissionDenied, Code.Unauthenticated, Code.Unimplemented];

/** Whether the same call may succeed later. The server gives every refusal a reason, so one without is the network's. */
export function isTransient(error: unknown): boolean {
  if (!(error instanceof ConnectError)) return false;
  const reason = reasonOf(error);
  return reason ? PASSING_REASONS.includes(reason) : !LASTING_CODES.includes(error.code);
}

const MOVED_ON = "The game moved on before your move arrived.";

/** For reasons whose message is written for programmers. */
const PLAIN_WORDS: Record<string, string> = {
  GAME_NOT_FOUND: "There is no such game. It may have been deleted.",
  TOURNAMENT_NOT_FOUND: "There is no such tournament.",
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
