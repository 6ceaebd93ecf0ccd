import { signal } from "@preact/signals";
import type { MovePlayed } from "@proto/event";
import type { Position, Wave } from "@proto/position";
import { present } from "../api/present";
import { speed, WAVE_MS } from "../preferences";
import type { Layout } from "./layout";
import { Timetable } from "./timetable";

/** With more moves than this waiting, the board jumps to the newest. */
const MAX_QUEUED_MOVES = 8;
/** A cascade lasts as long as this many waves at most: a longer one runs faster. */
const MAX_CASCADE_BEATS = 16;
/** Waves that would be shorter than this are drawn several at a time. */
const MIN_FRAME_MS = 50;
/** How much of a player's remaining time an animation may take. */
const MAX_CLOCK_SHARE = 0.05;
const LEAD_IN_BEATS = 1;
/** How long a dropped orb is seen before its cell bursts. */
const DROP_BEATS = 0.5;

/** The board at one instant, which may be in the middle of a cascade. */
export type Frame = {
  /** During a cascade only the orbs and owners change, so nobody is out before they are seen to be. */
  position: Position;
  ply: number;
  lastMove?: number | undefined;
  /** The wave whose orbs are in the air. */
  burst?: { wave: Wave; number: number; of: number; player: number; ms: number } | undefined;
};

export type Move = Pick<MovePlayed, "player" | "cell" | "waves" | "waveCount" | "position" | "ply">;

/** `leadIn` leaves a moment first, so that an instant reply is seen as a move of its own. */
type Scene = { after: Frame; move?: Move; leadIn?: boolean };

/** The server leaves out the effects of a huge cascade's last waves. The final position follows regardless. */
const drawableWaves = (move: Move) => move.waves.filter((wave) => wave.changed.length > 0);

function beatsOf({ move, leadIn }: Scene): number {
  const cascade = move?.waves.length ? DROP_BEATS + Math.min(drawableWaves(move).length, MAX_CASCADE_BEATS) : 0;
  return cascade + (leadIn ? LEAD_IN_BEATS : 0);
}

/** Shows moves one after another, wave by wave. */
export class Stage {
  readonly frame;
  readonly playing = signal(false);
  private queue: Scene[] = [];
  private performance = new AbortController();
  private timetable = new Timetable(() => this.beatMs());
  private newest: Frame;

  constructor(
    readonly layout: Layout,
    first: Frame,
  ) {
    this.frame = signal(first);
    this.newest = first;
  }

  /** Drops whatever is playing or waiting. */
  jumpTo(frame: Frame): void {
    this.performance.abort();
    this.queue = [];
    this.newest = frame;
    this.frame.value = frame;
    this.playing.value = false;
  }

  skip(): void {
    this.jumpTo(this.newest);
  }

  play(move: Move, leadIn = false): void {
    const after = { position: present(move.position), ply: move.ply, lastMove: this.layout.indexOf(move.cell) };
    this.enqueue({ after, move, leadIn });
  }

  /** For a change that no move made, such as a resignation. */
  change(position: Position): void {
    this.enqueue({ after: { ...this.newest, position } });
  }

  /**
   * For when the clock of somebody here is running, with `timeLeftMs` on it. Whatever is playing or waiting speeds up
   * to end within a small share of that time.
   */
  hurry(timeLeftMs: number): void {
    if (this.playing.value) this.timetable.endWithin(timeLeftMs * MAX_CLOCK_SHARE);
  }

  private enqueue(scene: Scene): void {
    if (!this.playing.value) this.timetable = new Timetable(() => this.beatMs());
    this.newest = scene.after;
    this.queue.push(scene);
    this.timetable.add(beatsOf(scene));
    if (this.queue.length > MAX_QUEUED_MOVES) this.skip();
    else if (!this.playing.value) void this.perform();
  }

  private async perform(): Promise<void> {
    this.performance = new AbortController();
    const stop = this.performance.signal;
    this.playing.value = true;
    for (let scene = this.queue.shift(); scene; scene = this.queue.shift()) {
      if (scene.leadIn && this.beatMs() > 0) await this.hold(LEAD_IN_BEATS, stop);
      if (scene.move?.waves.length && this.beatMs() > 0 && !stop.aborted) await this.cascade(scene.move, stop);
      if (stop.aborted) return;
      this.frame.value = scene.after;
    }
    this.playing.value = false;
  }

  /** It hurries as moves pile up, though not for the one reply that is usual. */
  private beatMs(): number {
    return WAVE_MS[speed()] / Math.max(1, this.queue.length);
  }

  private hold(beats: number, stop: AbortSignal): Promise<void> {
    this.timetable.advance(beats);
    return this.timetable.wait(stop);
  }

  private async cascade(move: Move, stop: AbortSignal): Promise<void> {
    const before = this.frame.value;
    const lastMove = present(this.layout.indexOf(move.cell));
    const orbs = [...before.position.orbs];
    const owners = [...before.position.owners];
    const put = (index: number, count: number) => {
      orbs[index] = count;
      owners[index] = count > 0 ? move.player : 0;
    };
    const show = (burst?: Frame["burst"]) => {
      const position = { ...before.position, orbs: [...orbs], owners: [...owners] };
      this.frame.value = { position, ply: before.ply, lastMove, burst };
    };

    put(lastMove, (orbs[lastMove] ?? 0) + 1);
    show();
    await this.hold(DROP_BEATS, stop);

    const waves = drawableWaves(move);
    for (const [index, wave] of waves.entries()) {
      if (stop.aborted) return;
      const ms = this.timetable.advance(Math.min(1, MAX_CASCADE_BEATS / waves.length));
      if (ms >= MIN_FRAME_MS) {
        show({ wave, number: index + 1, of: move.waveCount, player: move.player, ms });
        await this.timetable.wait(stop);
      }
      for (const [place, cell] of wave.changed.entries()) put(cell, wave.orbs[place] ?? 0);
    }
  }
}
