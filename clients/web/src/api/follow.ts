import type { CallOptions } from "@connectrpc/connect";
import { pause } from "../waiting";
import { type Patience, persist } from "./retry";

/** Three missed heartbeats: the connection has died without saying so. */
const MAX_SILENCE_MS = 45_000;
const HIDDEN_POLL_MS = 5000;

type Feed<Message> = {
  /** Reads the current state, before each stream and now and then in a hidden tab. */
  catchUp?: (options: CallOptions) => Promise<void>;
  open: (options: CallOptions) => AsyncIterable<Message>;
  receive: (message: Message) => void;
  maxSilenceMs?: number;
};

/**
 * Reads a stream to its end, opening it again after each outage. A browser has six connections to a server for all of
 * its tabs, so a hidden tab lets go of its stream.
 */
export async function follow<Message>(feed: Feed<Message>, patience: Patience): Promise<void> {
  for (let ended = false; !ended; ) {
    ended = await persist((connected) => attend(feed, patience.signal, connected), patience);
  }
}

/** Says whether the stream ended, as opposed to being let go of. */
async function attend<Message>(feed: Feed<Message>, stop: AbortSignal, connected: () => void): Promise<boolean> {
  const release = new AbortController();
  const signal = AbortSignal.any([stop, release.signal]);
  let watchdog = 0;
  const expectMore = () => {
    clearTimeout(watchdog);
    watchdog = window.setTimeout(() => release.abort(), feed.maxSilenceMs ?? MAX_SILENCE_MS);
  };
  document.addEventListener("visibilitychange", () => release.abort(), { signal });
  try {
    expectMore();
    await feed.catchUp?.({ signal });
    if (document.hidden) {
      connected();
      await pause(HIDDEN_POLL_MS, signal);
      return false;
    }
    for await (const message of feed.open({ signal, onHeader: connected })) {
      expectMore();
      feed.receive(message);
    }
    return true;
  } catch (error) {
    if (release.signal.aborted) return false;
    throw error;
  } finally {
    clearTimeout(watchdog);
    release.abort();
  }
}
