import { create } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { type Cell, CellSchema, type Position } from "@proto/position";
import { engine } from "../api/clients";
import { present } from "../api/present";
import { call } from "../api/retry";
import type { Frame, Stage } from "../board/stage";

/** Each tried move holds a position. */
const MAX_TRIED_MOVES = 200;

export type TriedMove = { player: number; cell: Cell; ply: number; position: Position; legal: number[]; before: Frame };

/** Moves that are tried from the board on show. The server plays them, and stores nothing. */
export class Variation {
  readonly moves = signal<readonly TriedMove[]>([]);
  /** Aborts when the board changes, so that a move under way is not played on another one. */
  private unchanged = new AbortController();

  constructor(private readonly stage: Stage) {}

  get last(): TriedMove | undefined {
    return this.moves.value.at(-1);
  }

  async play(square: number, stop: AbortSignal): Promise<void> {
    if (this.moves.value.length >= MAX_TRIED_MOVES) {
      throw new Error(`you can try ${MAX_TRIED_MOVES} moves in a row. Play on from here for more`);
    }
    this.stage.skip();
    const before = this.stage.frame.value;
    const cell = create(CellSchema, this.stage.layout.cellAt(square));
    const request = { subject: { case: "position", value: before.position } as const, cell, waveEffects: true };
    const signal = AbortSignal.any([stop, this.unchanged.signal]);
    try {
      const answer = await call(engine.applyMove, request, { signal });
      signal.throwIfAborted();
      const move = { player: before.position.toMove, cell, ply: before.ply + 1, position: present(answer.position) };
      this.moves.value = [...this.moves.value, { ...move, legal: answer.legalMoves, before }];
      this.stage.play({ ...move, waves: answer.waves, waveCount: answer.waveCount });
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  takeBack(): void {
    this.keep(Math.max(0, this.moves.value.length - 1));
  }

  leave(): void {
    this.keep(0);
  }

  private keep(count: number): void {
    this.unchanged.abort();
    this.unchanged = new AbortController();
    const firstDropped = this.moves.value[count];
    if (!firstDropped) return;
    this.stage.jumpTo(firstDropped.before);
    this.moves.value = this.moves.value.slice(0, count);
  }
}
