import { batch, signal } from "@preact/signals";
import type { Event } from "@proto/event";
import type { Game } from "@proto/game";
import { games } from "../api/clients";
import { present } from "../api/present";
import { call } from "../api/retry";
import { layoutOf } from "../board/describe";
import { Stage } from "../board/stage";
import { coalesced } from "../waiting";
import { type History, readEvents, readHistory, recordOf } from "./steps";
import { Variation } from "./variation";

/** How many squares' worth of positions are held: a whole game on a small board, 16 moves on the largest. */
const MAX_HELD_SQUARES = 65_536;

/**
 * Steps through a game. An index stands for the board from which that step was taken, and the one past the last step
 * for the end. It knows every step, but fetches positions and waves only near the one on show.
 */
export class Replay {
  /** The index that was asked for. */
  readonly cursor;
  /** The index that the stage has been given, which follows the cursor once it has been fetched. */
  readonly shown = signal(Number.NaN);
  /** Whether it steps forward by itself. */
  readonly running = signal(false);
  readonly failure = signal<unknown>(undefined);
  readonly variation;
  readonly end;
  private nearby = new Map<number, Event>();

  /** It opens at the end unless the game has the index `first`. */
  static async open(gameId: string, first: number | undefined, signal: AbortSignal): Promise<Replay> {
    const answer = await call(games.getGame, { gameId }, { signal });
    const game = present(answer.game);
    const position = present(game.position);
    const [layout, history] = await Promise.all([layoutOf(position, { signal }), readHistory(game, signal)]);
    const stage = new Stage(layout, { position, ply: game.ply ?? 0 });
    const replay = new Replay(game, answer.struckReason, history, stage, signal);
    if (first !== undefined && replay.has(first)) replay.cursor.value = first;
    await replay.showCursor();
    return replay;
  }

  private constructor(
    readonly game: Game,
    readonly struckReason: string | undefined,
    readonly history: History,
    readonly stage: Stage,
    private readonly stop: AbortSignal,
  ) {
    this.end = history.steps.length;
    this.cursor = signal(this.end);
    this.variation = new Variation(stage);
    stop.addEventListener("abort", () => stage.skip());
  }

  has(index: number): boolean {
    return index >= 0 && index <= this.end;
  }

  goTo(index: number, keepRunning = false): void {
    this.running.value = keepRunning;
    this.variation.leave();
    this.cursor.value = Math.max(0, Math.min(index, this.end));
    this.followCursor();
  }

  /** To the board from which a move was chosen. */
  goToMove(ply: number): void {
    this.goTo(this.history.steps.findIndex((step) => step.ply === ply));
  }

  /** Plays on the board on show. The game's own move only steps forward. */
  async tryMove(square: number, signal: AbortSignal): Promise<void> {
    const index = this.shown.value;
    this.running.value = false;
    if (index !== this.cursor.value) return;
    const played = this.variation.last ? undefined : this.stage.layout.indexOf(this.history.steps[index]?.cell);
    if (square === played) this.goTo(index + 1);
    else await this.variation.play(square, signal);
  }

  /** The game up to the board on show, with the moves that have been tried. */
  record(): string {
    const { start, steps } = this.history;
    return recordOf(start, [...steps.slice(0, this.shown.value), ...this.variation.moves.value]);
  }

  private readonly followCursor = coalesced(
    () => this.showCursor(),
    (error) => {
      this.failure.value = error;
    },
  );

  /** The event that led to the board at an index. */
  private sequenceAt(index: number): number {
    return this.history.steps[Math.min(index, this.end) - 1]?.sequence ?? 1;
  }

  private async showCursor(): Promise<void> {
    const index = this.cursor.value;
    if (index === this.shown.value) return;
    if (!this.nearby.has(this.sequenceAt(index))) await this.fetchAround(index);
    const { kind } = present(this.nearby.get(this.sequenceAt(index)));
    const previous = this.history.steps[index - 1];
    batch(() => {
      if (kind.case === "movePlayed" && index === this.shown.value + 1) {
        this.stage.skip();
        this.stage.play(kind.value);
      } else if (kind.value && "position" in kind.value) {
        const lastMove = this.stage.layout.indexOf(previous?.cell);
        this.stage.jumpTo({ position: present(kind.value.position), ply: previous?.ply ?? 0, lastMove });
      }
      this.shown.value = index;
    });
  }

  private async fetchAround(index: number): Promise<void> {
    const reach = Math.floor(MAX_HELD_SQUARES / this.stage.layout.masses.length / 2);
    const request = { gameId: this.game.id, afterSequence: this.sequenceAt(index - reach) - 1, waveEffects: true };
    this.nearby = new Map();
    const keep = (event: Event) => this.nearby.set(event.sequence, event);
    await readEvents(request, this.sequenceAt(index + reach - 1), keep, this.stop);
  }
}
