import { signal } from "@preact/signals";
import type { Event } from "@proto/event";
import type { Game } from "@proto/game";
import type { GetGameResponse } from "@proto/game_service";
import { games } from "../api/clients";
import { reasonOf } from "../api/errors";
import { follow } from "../api/follow";
import { present } from "../api/present";
import { call } from "../api/retry";
import { layoutOf } from "../board/describe";
import { Stage } from "../board/stage";
import { coalesced } from "../waiting";
import { cellName, counted, departure, namesOf } from "../words";
import { forgetSeats, type Seats, seatsIn } from "./seats";

/** After an outage, this many missed events are played out. With more, the board jumps to the present. */
const MAX_REPLAYED_EVENTS = 4;
/** How many sentences the live region holds. */
const MAX_COMMENTARY = 6;

/** A game as it was read, with when, by `performance.now()`: its clocks run on from then. */
export type Reading = { game: Game; struckReason: string | undefined; at: number };

const readNow = ({ game, struckReason }: GetGameResponse): Reading => ({
  game: present(game),
  struckReason,
  at: performance.now(),
});
const frameOf = (game: Game) => ({ position: present(game.position), ply: game.ply ?? 0 });

/** Keeps up with a game. The stage trails `reading` by whatever is still being animated. */
export class LiveGame {
  readonly reading;
  readonly commentary = signal<{ sequence: number; text: string }[]>([]);
  readonly failure = signal<unknown>(undefined);
  /** The sequence of the newest event that the stage has been given. */
  private staged: number;
  private deleting = false;

  static async open(gameId: string, signal: AbortSignal): Promise<LiveGame> {
    const reading = readNow(await call(games.getGame, { gameId }, { signal }));
    const layout = await layoutOf(present(reading.game.position), { signal });
    return new LiveGame(reading, new Stage(layout, frameOf(reading.game)), seatsIn(gameId), signal);
  }

  private constructor(
    reading: Reading,
    readonly stage: Stage,
    readonly seats: Seats,
    private readonly stop: AbortSignal,
  ) {
    this.reading = signal(reading);
    this.staged = reading.game.lastSequence;
    stop.addEventListener("abort", () => stage.skip());
    this.watch().catch(this.fail);
  }

  holds(player: number): boolean {
    return Boolean(this.seats.tokens[player - 1]);
  }

  /** Answers the position on show. With its ply and player, a retry cannot play twice or for somebody else. */
  async move(index: number): Promise<void> {
    const { ply, position } = this.stage.frame.value;
    const player = position.toMove;
    const request = { ...this.credentials(player), cell: this.stage.layout.cellAt(index), ply, player };
    await call(games.move, request, { signal: this.stop });
    // Its own answer may be an old one, after a retry.
    await this.read();
  }

  async resign(player: number): Promise<void> {
    await call(games.resign, this.credentials(player), { signal: this.stop });
  }

  async delete(): Promise<void> {
    const { gameId, hostToken } = this.seats;
    this.deleting = true;
    await call(games.deleteGame, { gameId, token: hostToken }, { signal: this.stop }).catch((error) => {
      // This is how a retry is answered.
      if (reasonOf(error) !== "GAME_NOT_FOUND") throw error;
    });
    forgetSeats(gameId);
  }

  private credentials(player: number) {
    return { gameId: this.seats.gameId, token: this.seats.tokens[player - 1] ?? "" };
  }

  private readonly fail = (error: unknown) => {
    const expected = this.stop.aborted || (this.deleting && reasonOf(error) === "GAME_NOT_FOUND");
    if (!expected) this.failure.value = error;
  };

  /** Events have neither the legal moves nor the time that is left now. */
  private async read(): Promise<void> {
    const reading = readNow(await call(games.getGame, { gameId: this.seats.gameId }, { signal: this.stop }));
    if (reading.game.lastSequence >= this.reading.value.game.lastSequence) this.reading.value = reading;
  }

  private readonly reread = coalesced(() => this.read(), this.fail);

  private watch(): Promise<void> {
    const { gameId } = this.seats;
    return follow(
      {
        catchUp: async (options) => this.catchUp(readNow(await games.getGame({ gameId }, options))),
        open: (options) =>
          games.streamEvents({ gameId, afterSequence: this.beforeLastMove(), waveEffects: true }, options),
        receive: ({ item }) => item.case === "event" && this.receive(item.value),
      },
      { signal: this.stop },
    );
  }

  /** Only its event says where the last move was played. Departures and the game's end may have followed it. */
  private beforeLastMove(): number {
    const { position, aborted } = this.reading.value.game;
    const { out, winner } = present(position);
    return Math.max(0, this.staged - 1 - out.length - (winner || aborted ? 1 : 0));
  }

  private catchUp(reading: Reading): void {
    this.reading.value = reading;
    const missed = reading.game.lastSequence - this.staged;
    // It is negative if the server was restored from a backup.
    if (missed >= 0 && missed <= MAX_REPLAYED_EVENTS) return;
    this.staged = reading.game.lastSequence;
    this.stage.jumpTo(frameOf(reading.game));
  }

  private receive({ sequence, kind }: Event): void {
    if (sequence <= this.staged) {
      if (kind.case === "movePlayed") this.stage.markIfLast(kind.value);
      return;
    }
    this.staged = sequence;
    if (kind.case === "movePlayed") this.stage.play(kind.value, !this.holds(kind.value.player));
    if (kind.case === "playerOut" && kind.value.position) this.stage.change(kind.value.position);
    const text = narrate(kind, namesOf(this.reading.value.game.seats));
    if (text) this.commentary.value = [...this.commentary.value, { sequence, text }].slice(-MAX_COMMENTARY);
    if (sequence > this.reading.value.game.lastSequence) this.reread();
  }
}

function narrate(kind: Event["kind"], names: string[]): string | undefined {
  switch (kind.case) {
    case "movePlayed": {
      const { player, cell, waveCount } = kind.value;
      return `${names[player - 1]} played ${cellName(cell)}${waveCount ? `: ${counted(waveCount, "wave")}` : ""}.`;
    }
    case "playerOut":
      return `${names[kind.value.player - 1]} ${departure(kind.value.reason)}.`;
    case "seatTaken":
      return `${kind.value.name || names[kind.value.player - 1]} joined.`;
    case "gameEnded":
      return kind.value.aborted ? "The game was aborted." : undefined;
    default:
      return undefined;
  }
}
