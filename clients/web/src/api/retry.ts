import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { signal } from "@preact/signals";
import { pause } from "../waiting";
import { explain, isTransient, wantsKey } from "./errors";
import { apiKey, askForKey } from "./key";

const FIRST_DELAY_MS = 250;
export const CALL_TIMEOUT_MS = 30_000;
/** The most time between two attempts, and how long one may go unanswered before another is sent beside it. */
const USUAL_PACE = { maxDelayMs: 5000, hedgeMs: 5000 };
const SLOW_PACE = { maxDelayMs: 5000, hedgeMs: 12_000 };
const URGENT_PACE = { maxDelayMs: 350, hedgeMs: 2000 };

/** How many calls are waiting for the server to come back. */
export const stalledCalls = signal(0);
/** Why the latest of them failed. */
export const stallCause = signal<unknown>(undefined);

/** Aborts when a stalled call gets through, so that the others need not wait out their delays. */
let recovery = new AbortController();

export type Patience = {
  signal: AbortSignal;
  /** For what nobody asked for: fail rather than interrupt with a question about an API key. */
  quiet?: boolean;
  /** For what a player's clock may be waiting on: never back off. */
  urgent?: boolean;
  /** For a search, which may rightly take some seconds. */
  slow?: boolean;
  /** Called after each attempt that is to be repeated. */
  onStall?: (error: unknown) => void;
};

const paceOf = ({ urgent, slow }: Patience) => (urgent ? URGENT_PACE : slow ? SLOW_PACE : USUAL_PACE);

export const silence = () => new ConnectError("the server is silent", Code.Unavailable);

/**
 * Repeats `attempt` through outages, with backoff, until it succeeds, is refused or is aborted.
 * A long attempt calls `connected` as soon as it hears from the server.
 */
export async function persist<T>(attempt: (connected: () => void) => Promise<T>, patience: Patience): Promise<T> {
  let failures = 0;
  const unstall = () => {
    if (failures > 0) stalledCalls.value--;
    failures = 0;
  };
  const connected = () => {
    if (failures === 0) return;
    unstall();
    recovery.abort();
    recovery = new AbortController();
  };
  try {
    for (;;) {
      patience.signal.throwIfAborted();
      const keySent = apiKey.value;
      const start = performance.now();
      try {
        const result = await attempt(connected);
        connected();
        return result;
      } catch (error) {
        patience.signal.throwIfAborted();
        if (wantsKey(error)) {
          unstall();
          if (apiKey.value !== keySent) continue;
          if (patience.quiet || !(await askForKey(explain(error)))) throw error;
        } else if (isTransient(error)) {
          stallCause.value = error;
          if (failures++ === 0) stalledCalls.value++;
          patience.onStall?.(error);
          const delay = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), paceOf(patience).maxDelayMs);
          const wait = start + delay * (0.5 + Math.random() / 2) - performance.now();
          if (wait > 0) await pause(wait, AbortSignal.any([patience.signal, recovery.signal]));
        } else {
          throw error;
        }
      }
    }
  } finally {
    unstall();
  }
}

/**
 * Makes a unary call, which must be safe to repeat. A slow connection cannot be told from a dead one, so an attempt
 * that goes unanswered stays open while shorter ones are made beside it, and the first answer counts.
 */
export async function call<Request, Response>(
  method: (request: Request, options: CallOptions) => Promise<Response>,
  request: NoInfer<Request>,
  patience: Patience,
): Promise<Response> {
  const done = new AbortController();
  const signal = AbortSignal.any([patience.signal, done.signal]);
  let oldest: Promise<Response> | undefined;
  const attempt = () => {
    const { hedgeMs } = paceOf(patience);
    if (oldest) return Promise.race([oldest, method(request, { signal, timeoutMs: hedgeMs })]);
    oldest = method(request, { signal, timeoutMs: CALL_TIMEOUT_MS });
    oldest.catch(() => {
      oldest = undefined;
    });
    return Promise.race([oldest, pause(hedgeMs, signal).then(() => Promise.reject(silence()))]);
  };
  try {
    return await persist(attempt, patience);
  } finally {
    done.abort();
  }
}
