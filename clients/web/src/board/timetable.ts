import { pause } from "../waiting";

/**
 * Says when each part of an animation ends. Parts are measured in beats, and a beat is one wave at the chosen speed.
 * Keeping to a timetable lets a slow device drop waves instead of falling behind.
 */
export class Timetable {
  /** When the present part ends, by `performance.now()`. */
  private due = performance.now();
  private deadline = Number.POSITIVE_INFINITY;
  private beatsLeft = 0;
  private interruption = new AbortController();

  constructor(private readonly beatMs: () => number) {}

  add(beats: number): void {
    this.beatsLeft += beats;
  }

  /** Speeds up what is left, if it would take longer than `ms`. */
  endWithin(ms: number): void {
    const now = performance.now();
    if (now + ms >= this.deadline) return;
    this.deadline = now + ms;
    if (this.due + this.beatsLeft * this.beatMs() <= this.deadline) return;
    this.due = Math.min(this.due, now);
    this.interruption.abort();
    this.interruption = new AbortController();
  }

  /** Moves on to a part of this length, and returns the time until it ends. */
  advance(beats: number): number {
    const share = beats / Math.max(this.beatsLeft, beats);
    this.due += Math.min(beats * this.beatMs(), (this.deadline - this.due) * share);
    this.beatsLeft -= beats;
    return this.due - performance.now();
  }

  /** Waits for the present part to end. */
  wait(stop: AbortSignal): Promise<void> {
    return pause(this.due - performance.now(), AbortSignal.any([stop, this.interruption.signal]));
  }
}
