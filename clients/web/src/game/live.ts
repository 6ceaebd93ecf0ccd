import { batch, signal } from "@preact/signals";
import type { Event } from "@proto/event";
import { type Game, GameStatus } from "@proto/game";
import type { StreamEventsResponse } from "@proto/game_service";
import { games } from "../api/clients";
import { isOutage, reasonOf, wantsKey } from "../api/errors";
import { follow } from "../api/follow";
import { present } from "../api/present";
import { call, type Patience } from "../api/retry";
import { layoutOf } from "../board/describe";
import type { Layout } from "../board/layout";
import { type Frame, Stage } from "../board/stage";
import { coalesced, pause } from "../waiting";
import { namesOf } from "../words";
import { narrate, narrateGap } from "./narration";
import { onTheClock, type Reading, timeLeft } from "./reading";
import { forgetSeats, giveUpSeat, seatsIn } from "./seats";

const HEARTBEAT_MS = 1000;
const MAX_SILENCE_MS = 3 * HEARTBEAT_MS;
/** How long the board waits for the events that an answer has told of. Only they have the waves. */
const MAX_STREAM_LAG_MS = 600;
/** After an outage, this many missed events are played out. With more, the board jumps to the present. */
const MAX_REPLAYED_EVENTS = 4;
/** A stream outlives an outage of the database, which stops the clocks. So players keep reading one this low. */
const CHECKED_CLOCK_MS = 15_000;
/** How many sentences the live region holds. */
const MAX_COMMENTARY = 6;

type Answer = { game?: Game | undefined; struckReason?: string | undefined };

const readNow = ({ game, struckReason }: Answer): Reading => ({
  game: present(game),
  struckReason,
  at: performance.now(),
});

const frameOf = (game: Game, layout: Layout): Frame => ({
  position: present(game.position),
  ply: game.ply ?? 0,
  lastMove: layout.indexOf(game.lastMove),
});

/** Keeps up with a game. The stage trails `reading` by whatever is still being animated. */
export class LiveGame {
  readonly reading;
  /** Another tab may take a seat, or give one up. */
  readonly seats;
  readonly commentary = signal<{ sequence: number; text: string }[]>([]);
  readonly failure = signal<unknown>(undefined);
  private readonly sent = signal<{ index: number; ply: number; player: number } | undefined>(undefined);
  /** The sequence of the newest event that the stage has been given. */
  private staged: number;
  private heardAt = 0;
  private deleting = false;

  static async open(gameId: string, signal: AbortSignal): Promise<LiveGame> {
    const patience = { signal, urgent: seatsIn(gameId).tokens.some(Boolean) };
    const reading = readNow(await call(games.getGame, { gameId }, patience));
    const layout = await layoutOf(present(reading.game.position), patience);
    return new LiveGame(gameId, reading, new Stage(layout, frameOf(reading.game, layout)), signal);
  }

  private constructor(
    private readonly gameId: string,
    reading: Reading,
    readonly stage: Stage,
    private readonly stop: AbortSignal,
  ) {
    this.reading = signal(reading);
    this.seats = signal(seatsIn(gameId));
    this.staged = reading.game.lastSequence;
    // A null key means that the storage was cleared, and then this page has the only copy.
    addEventListener("storage", ({ key }) => key && this.reloadSeats(), { signal: stop });
    stop.addEventListener("abort", () => stage.skip());
    this.watch().catch(this.fail);
  }

  holds(player: number): boolean {
    return Boolean(this.seats.value.tokens[player - 1]);
  }

  /** The players whose seats this browser holds. */
  get players(): number[] {
    return this.reading.value.game.seats.map((_, index) => index + 1).filter((player) => this.holds(player));
  }

  /** Whether the board is at rest, on the newest position that is known. */
  get settled(): boolean {
    const [frame, { game }] = [this.stage.frame.value, this.reading.value];
    const behind = frame.ply < (game.ply ?? 0) || frame.position.out.length < present(game.position).out.length;
    return !this.stage.playing.value && !behind;
  }

  /** The cell of the move that has been sent in answer to the position on show. */
  get pending(): number | undefined {
    const [sent, { ply, position }] = [this.sent.value, this.stage.frame.value];
    return sent?.ply === ply && sent.player === position.toMove ? sent.index : undefined;
  }

  /** Answers the position on show. With its ply and player, a retry cannot play twice or for somebody else. */
  async move(index: number): Promise<void> {
    if (this.pending !== undefined) return;
    const { ply, position } = this.stage.frame.value;
    const sent = { index, ply, player: position.toMove };
    this.sent.value = sent;
    const request = {
      ...this.credentials(sent.player),
      cell: this.stage.layout.cellAt(index),
      ply,
      player: sent.player,
    };
    try {
      await this.write(call(games.move, request, this.writing));
    } catch (error) {
      if (this.sent.value === sent) this.sent.value = undefined;
      throw error;
    }
  }

  resign(player: number): Promise<void> {
    return this.write(call(games.resign, this.credentials(player), this.writing));
  }

  async leave(player: number): Promise<void> {
    await this.write(call(games.leaveGame, this.credentials(player), this.writing));
    giveUpSeat(this.gameId, player);
    this.reloadSeats();
  }

  /** With the sequence that was on show, so that it cannot delete a game that somebody has joined since. */
  async delete(lastSequence: number): Promise<void> {
    const request = { gameId: this.gameId, token: this.seats.value.hostToken, lastSequence };
    this.deleting = true;
    await call(games.deleteGame, request, this.writing).catch((error) => {
      // This is how a retry is answered.
      if (reasonOf(error) === "GAME_NOT_FOUND") return;
      this.deleting = false;
      this.reread();
      throw error;
    });
    forgetSeats(this.gameId);
  }

  private reloadSeats(): void {
    const seats = seatsIn(this.gameId);
    if (JSON.stringify(seats) !== JSON.stringify(this.seats.value)) this.seats.value = seats;
  }

  private credentials(player: number) {
    return { gameId: this.gameId, token: this.seats.value.tokens[player - 1] ?? "" };
  }

  /** Whether somebody here is waiting for the game to start, or may have a clock running. */
  private get urgent(): boolean {
    const { game } = this.reading.value;
    return this.seats.value.tokens.some(Boolean) && (game.status === GameStatus.WAITING || onTheClock(game) > 0);
  }

  /** When a write stalls, a read tells whether the clocks are running meanwhile. */
  private get writing(): Patience {
    return { signal: this.stop, urgent: true, onStall: () => this.reading.value.lostAt ?? this.reread() };
  }

  private async write(answer: Promise<Answer>): Promise<void> {
    try {
      const reading = readNow(await answer);
      if (reading.game.lastSequence > this.reading.value.game.lastSequence) this.adopt(reading);
    } catch (error) {
      // A refusal may mean that the page is behind. But a read would ask again for a key that was just withheld.
      if (!wantsKey(error)) this.reread();
      throw error;
    }
    // An answer to a retry may be an old one.
    this.reread();
  }

  private readonly fail = (error: unknown) => {
    const expected = this.stop.aborted || (this.deleting && reasonOf(error) === "GAME_NOT_FOUND");
    if (!expected) this.failure.value = error;
  };

  /** Events have neither the legal moves nor the time that is left now. */
  private async read(patience: Patience): Promise<Reading> {
    const options = { ...patience, urgent: this.urgent, onStall: this.stopClocks };
    const reading = readNow(await call(games.getGame, { gameId: this.gameId }, options));
    if (reading.game.lastSequence >= this.reading.value.game.lastSequence) this.adopt(reading);
    return reading;
  }

  private readonly reread = coalesced(() => this.read({ signal: this.stop }), this.fail);

  private readonly stopClocks = (error: unknown) => {
    const reading = this.reading.value;
    // A server that went silently may have been there until its next heartbeat was due.
    const lostAt = Math.min(performance.now(), Math.max(this.heardAt, reading.at) + HEARTBEAT_MS);
    if (isOutage(error) && reading.lostAt === undefined) this.reading.value = { ...reading, lostAt };
  };

  private adopt(reading: Reading): void {
    const { game } = reading;
    this.reading.value = reading;
    if (this.holds(onTheClock(game))) this.stage.hurry(timeLeft(reading, onTheClock(game)));
    if (game.lastSequence <= this.staged) return;
    void pause(MAX_STREAM_LAG_MS, this.stop).then(() => {
      if (game.lastSequence > this.staged) this.jumpTo(this.reading.value);
    });
  }

  private jumpTo(reading: Reading): void {
    const { game } = reading;
    batch(() => {
      if (game.lastSequence < this.staged) this.sent.value = undefined;
      this.staged = game.lastSequence;
      this.reading.value = reading;
      this.stage.skip();
      this.say(game.lastSequence, narrateGap(this.stage.frame.value, game));
      this.stage.jumpTo(frameOf(game, this.stage.layout));
    });
  }

  private watch(): Promise<void> {
    const live = this;
    const request = { gameId: this.gameId, waveEffects: true, heartbeatMs: HEARTBEAT_MS };
    return follow(
      {
        catchUp: ({ signal }) => this.catchUp(signal),
        open: (options) => games.streamEvents({ ...request, afterSequence: this.staged }, options),
        receive: (message) => this.receive(message),
        maxSilenceMs: MAX_SILENCE_MS,
      },
      {
        signal: this.stop,
        get urgent() {
          return live.urgent;
        },
      },
    );
  }

  private async catchUp(signal: AbortSignal): Promise<void> {
    const known = Math.max(this.staged, this.reading.value.game.lastSequence);
    const reading = await this.read({ signal, quiet: true });
    const { lastSequence } = reading.game;
    // It goes backwards if the server was restored from a backup.
    if (lastSequence < known || lastSequence - this.staged > MAX_REPLAYED_EVENTS) this.jumpTo(reading);
  }

  private receive({ item }: StreamEventsResponse): void {
    this.heardAt = performance.now();
    const reading = this.reading.value;
    const player = onTheClock(reading.game);
    if (item.case === "event") this.show(item.value);
    else if (player && timeLeft(reading, player) <= (this.urgent ? CHECKED_CLOCK_MS : 0)) this.reread();
  }

  private show({ sequence, kind, timeLeftMs }: Event): void {
    if (sequence <= this.staged) return;
    this.staged = sequence;
    if (kind.case === "movePlayed") this.stage.play(kind.value, !this.holds(kind.value.player));
    if (kind.case === "playerOut" && kind.value.position) this.stage.change(kind.value.position);
    const next = (kind.value && "position" in kind.value && kind.value.position?.toMove) || 0;
    const leftMs = timeLeftMs[next - 1];
    if (this.holds(next) && leftMs !== undefined) this.stage.hurry(leftMs);
    const { game } = this.reading.value;
    this.say(sequence, narrate(kind, namesOf(game.seats)));
    if (sequence > game.lastSequence) this.reread();
  }

  private say(sequence: number, text: string | undefined): void {
    if (text) this.commentary.value = [...this.commentary.value, { sequence, text }].slice(-MAX_COMMENTARY);
  }
}
