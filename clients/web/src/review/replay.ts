import { signal } from "@preact/signals";
import type { Event } from "@proto/event";
import { type Game, OutReason } from "@proto/game";
import type { Cell } from "@proto/position";
import { games } from "../api/clients";
import { present } from "../api/present";
import { call, persist } from "../api/retry";
import { layoutOf } from "../board/describe";
import { Stage } from "../board/stage";
import { coalesced } from "../waiting";

/** How many squares' worth of positions are held: a whole game on a small board, 16 moves on the largest. */
const MAX_HELD_SQUARES = 65_536;

/** The start, a move, or a player leaving without one. `player` is 0 for the start. */
export type Step = { sequence: number; ply: number; player: number; cell?: Cell | undefined; left?: OutReason };

/** Reads events up to `last`, and hangs up: the stream of a running game would go on. */
function readEvents(
  request: { gameId: string; afterSequence: number; omitPositions?: boolean; waveEffects?: boolean },
  last: number,
  receive: (event: Event) => void,
  stop: AbortSignal,
): Promise<void> {
  let { afterSequence } = request;
  const attempt = async () => {
    const done = new AbortController();
    const signal = AbortSignal.any([stop, done.signal]);
    try {
      for await (const { item } of games.streamEvents({ ...request, afterSequence }, { signal })) {
        if (item.case !== "event") continue;
        receive(item.value);
        afterSequence = item.value.sequence;
        if (afterSequence >= last) return;
      }
    } finally {
      done.abort();
    }
  };
  return persist(attempt, { signal: stop });
}

/** Steps through a game. It knows every step, but fetches positions and waves only near the one on show. */
export class Replay {
  /** The index of the step that was asked for. The stage follows once it has been fetched. */
  readonly cursor;
  readonly failure = signal<unknown>(undefined);
  private shown = -1;
  private nearby = new Map<number, Event>();

  static async open(gameId: string, signal: AbortSignal): Promise<Replay> {
    const answer = await call(games.getGame, { gameId }, { signal });
    const game = present(answer.game);
    const position = present(game.position);
    const layout = await layoutOf(position, { signal });
    const steps: Step[] = [];
    const note = ({ sequence, kind }: Event) => {
      const ply = steps.at(-1)?.ply ?? 0;
      if (kind.case === "gameStarted") steps.push({ sequence, ply, player: 0 });
      if (kind.case === "movePlayed") {
        steps.push({ sequence, ply: kind.value.ply, player: kind.value.player, cell: kind.value.cell });
      }
      if (kind.case === "playerOut" && kind.value.reason !== OutReason.ELIMINATED) {
        steps.push({ sequence, ply, player: kind.value.player, left: kind.value.reason });
      }
    };
    await readEvents({ gameId, afterSequence: 0, omitPositions: true }, game.lastSequence, note, signal);
    return new Replay(game, answer.struckReason, steps, new Stage(layout, { position, ply: game.ply ?? 0 }), signal);
  }

  private constructor(
    readonly game: Game,
    readonly struckReason: string | undefined,
    readonly steps: readonly Step[],
    readonly stage: Stage,
    private readonly stop: AbortSignal,
  ) {
    this.cursor = signal(steps.length - 1);
    stop.addEventListener("abort", () => stage.skip());
    this.showCursor();
  }

  goTo(index: number): void {
    this.cursor.value = Math.max(0, Math.min(index, this.steps.length - 1));
    this.showCursor();
  }

  goToPly(ply: number): void {
    this.goTo(this.steps.findIndex((step) => step.ply === ply));
  }

  private readonly showCursor = coalesced(
    async () => {
      const index = this.cursor.value;
      const step = present(this.steps[index]);
      if (index === this.shown) return;
      if (!this.nearby.has(step.sequence)) await this.fetchAround(index);
      const { kind } = present(this.nearby.get(step.sequence));
      if (kind.case === "movePlayed" && index === this.shown + 1) {
        this.stage.skip();
        this.stage.play(kind.value);
      } else if (kind.value && "position" in kind.value) {
        const lastMove = this.stage.layout.indexOf(step.cell);
        this.stage.jumpTo({ position: present(kind.value.position), ply: step.ply, lastMove });
      }
      this.shown = index;
    },
    (error) => {
      this.failure.value = error;
    },
  );

  private async fetchAround(index: number): Promise<void> {
    const reach = Math.floor(MAX_HELD_SQUARES / this.stage.layout.masses.length / 2);
    const span = this.steps.slice(Math.max(0, index - reach), index + reach);
    const request = { gameId: this.game.id, afterSequence: present(span[0]).sequence - 1, waveEffects: true };
    this.nearby = new Map();
    const keep = (event: Event) => this.nearby.set(event.sequence, event);
    await readEvents(request, present(span.at(-1)).sequence, keep, this.stop);
  }
}
