import type { CallOptions } from "@connectrpc/connect";
import { signal } from "@preact/signals";
import { pause } from "../waiting";
import { explain, isTransient, wantsKey } from "./errors";
import { apiKey, askForKey } from "./key";

const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 5000;
const CALL_TIMEOUT_MS = 30_000;

/** How many calls are waiting for the server to come back. */
export const stalledCalls = signal(0);
/** Why the latest of them failed. */
export const stallCause = signal<unknown>(undefined);

export type Patience = {
  signal: AbortSignal;
  /** For what nobody asked for: fail rather than interrupt with a question about an API key. */
  quiet?: boolean;
};

/**
 * Repeats `attempt` through outages, with backoff, until it succeeds, is refused or is aborted.
 * A long attempt calls `connected` as soon as it hears from the server.
 */
export async function persist<T>(attempt: (connected: () => void) => Promise<T>, patience: Patience): Promise<T> {
  let failures = 0;
  const connected = () => {
    if (failures > 0) stalledCalls.value--;
    failures = 0;
  };
  try {
    for (;;) {
      patience.signal.throwIfAborted();
      const keySent = apiKey.value;
      try {
        return await attempt(connected);
      } catch (error) {
        patience.signal.throwIfAborted();
        if (wantsKey(error)) {
          connected();
          if (apiKey.value !== keySent) continue;
          if (patience.quiet || !(await askForKey(explain(error)))) throw error;
        } else if (isTransient(error)) {
          stallCause.value = error;
          if (failures++ === 0) stalledCalls.value++;
          const delay = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_DELAY_MS);
          await pause(delay * (0.5 + Math.random() / 2), patience.signal);
        } else {
          throw error;
        }
      }
    }
  } finally {
    connected();
  }
}

/** Makes a unary call, which must be safe to repeat. */
export function call<Request, Response>(
  method: (request: Request, options: CallOptions) => Promise<Response>,
  request: NoInfer<Request>,
  patience: Patience,
): Promise<Response> {
  return persist(() => method(request, { signal: patience.signal, timeoutMs: CALL_TIMEOUT_MS }), patience);
}
