import { signal } from "@preact/signals";
import { type Game, GameStatus, SeatKind } from "@proto/game";
import { games } from "../api/clients";
import { reasonOf } from "../api/errors";
import { follow } from "../api/follow";
import { call } from "../api/retry";
import { forgetSeats, keepSeats, type Seats, seatsIn } from "../game/seats";
import { pause } from "../waiting";

const POLL_MS = 2000;
/** An offer usually comes soon after the game, so the polls slow down after this many. */
const EAGER_POLLS = 60;
const IDLE_POLL_MS = 10_000;
/** The least time between two polls that a stream sets off. */
const MIN_POLL_MS = 250;
const HEARTBEAT_MS = 1000;
const MAX_SILENCE_MS = 4000;

export const canRematch = (game: Game) =>
  game.status === GameStatus.FINISHED && !game.tournamentId && !game.seats.some((seat) => seat.vacant);

/** The tokens that speak for this browser's players. A host who only watched others play has no say. */
function tokensOf(game: Game, { hostToken, tokens }: Seats): string[] {
  const has = (kind: SeatKind) => game.seats.some((seat) => seat.kind === kind);
  const joined = tokens.filter((_, index) => game.seats[index]?.kind === SeatKind.OPEN);
  return [has(SeatKind.HOST) || !has(SeatKind.OPEN) ? hostToken : "", ...joined].filter(Boolean);
}

/** Waits until a game has a new event or is gone. Whoever has offered cannot wait for a poll: their clock may start. */
async function nextChange({ id: gameId, lastSequence }: Game, stop: AbortSignal): Promise<void> {
  const changed = new AbortController();
  const request = { gameId, afterSequence: lastSequence, heartbeatMs: HEARTBEAT_MS };
  await follow(
    {
      catchUp: async (options) => {
        if ((await games.getGame({ gameId }, options)).game?.lastSequence !== lastSequence) changed.abort();
      },
      open: (options) => games.streamEvents(request, options),
      receive: ({ item }) => item.case === "event" && changed.abort(),
      maxSilenceMs: MAX_SILENCE_MS,
    },
    { signal: AbortSignal.any([stop, changed.signal]), quiet: true, urgent: true },
  ).catch(() => {});
}

/** A hidden tab skips its polls, so it makes one as soon as it is shown. */
async function pauseUntilShown(ms: number, stop: AbortSignal): Promise<void> {
  const over = new AbortController();
  document.addEventListener("visibilitychange", () => over.abort(), { signal: over.signal });
  await pause(ms, AbortSignal.any([stop, over.signal]));
  over.abort();
}

type Answer = { game?: Game | undefined; players: number[] };

/** `agreed` says whether this browser has offered or accepted it. */
type Standing = { rematch?: Game; agreed?: boolean; news?: string };

/** Keeps up with the rematch of a finished game, until it begins. */
export class Offer {
  readonly standing = signal<Standing>({});
  /** The id of a rematch that began while this browser was waiting for it. */
  readonly begun = signal("");
  readonly tokens: string[];
  /** Aborted by a write, since a poll that it overtakes would bring back the past. */
  private polling = new AbortController();

  constructor(
    private readonly game: Game,
    private readonly seats: Seats,
    private readonly stop: AbortSignal,
  ) {
    this.tokens = tokensOf(game, seats);
    this.poll();
  }

  /** Offers a rematch, or accepts the one on offer: so two offers that cross start the game. */
  agree(): Promise<void> {
    return this.write(async () => {
      let answer: Answer = { players: [] };
      for (const token of this.tokens) {
        answer = await call(games.offerRematch, { gameId: this.game.id, token }, { signal: this.stop });
      }
      this.take(answer, true);
    });
  }

  /** Declines or withdraws it. If it has begun meanwhile, the next poll leads there. */
  refuse(): Promise<void> {
    return this.write(async () => {
      try {
        await call(games.declineRematch, { gameId: this.game.id, token: this.tokens[0] ?? "" }, { signal: this.stop });
        this.drop("");
      } catch (error) {
        if (reasonOf(error) !== "GAME_STARTED") throw error;
      }
    });
  }

  private async write(change: () => Promise<void>): Promise<void> {
    this.polling.abort();
    await change().finally(() => this.poll());
  }

  private poll(): void {
    this.polling = new AbortController();
    const signal = AbortSignal.any([this.stop, this.polling.signal]);
    const watch = async () => {
      for (let polls = 0; !signal.aborted; polls++) {
        if (!document.hidden || this.standing.value.agreed) {
          const answer = await call(games.getRematch, { gameId: this.game.id }, { signal, quiet: true });
          signal.throwIfAborted();
          this.take(answer, this.standing.value.agreed);
        }
        const { rematch, agreed } = this.standing.value;
        if (rematch && rematch.status !== GameStatus.WAITING) return;
        if (rematch && agreed) await Promise.all([nextChange(rematch, signal), pause(MIN_POLL_MS, signal)]);
        else await pauseUntilShown(polls < EAGER_POLLS ? POLL_MS : IDLE_POLL_MS, signal);
      }
    };
    // Nobody asked for a poll, so a refusal is shown only when a button meets it too.
    watch().catch(() => {});
  }

  private take({ game: rematch, players }: Answer, awaited = false): void {
    const before = this.standing.value;
    if (before.rematch && before.rematch.id !== rematch?.id) {
      this.drop(before.agreed ? "The rematch was declined." : "The rematch is no longer on offer.");
    }
    if (!rematch) return;
    const tokens = rematch.seats.map((_, index) => this.seats.tokens[players.indexOf(index + 1)] ?? "");
    const agreed = this.tokens.length > 0 && !rematch.seats.some((seat, index) => seat.vacant && tokens[index]);
    const kept = seatsIn(rematch.id);
    if (agreed && !kept.hostToken && !kept.tokens.some(Boolean)) {
      keepSeats({ gameId: rematch.id, hostToken: this.seats.hostToken, tokens, joinCodes: [] });
    }
    this.standing.value = { rematch, agreed };
    if (awaited && rematch.status !== GameStatus.WAITING) this.begun.value = rematch.id;
  }

  private drop(news: string): void {
    const { rematch } = this.standing.value;
    if (rematch) forgetSeats(rematch.id);
    this.standing.value = { news };
  }
}
