import type { CallOptions } from "@connectrpc/connect";
import { pause } from "../waiting";
import { claimHiddenStream, roomForHiddenStream } from "./hidden-streams";
import { CALL_TIMEOUT_MS, type Patience, persist, silence } from "./retry";

/** Three missed heartbeats: the connection has died without saying so. */
const MAX_SILENCE_MS = 45_000;
const HIDDEN_POLL_MS = 5000;
const URGENT_POLL_MS = 1000;

type Feed<Message> = {
  /** Reads the current state, before each stream and now and then in a hidden tab. */
  catchUp?: (options: { signal: AbortSignal; timeoutMs: number }) => Promise<void>;
  open: (options: CallOptions) => AsyncIterable<Message>;
  receive: (message: Message) => void;
  maxSilenceMs?: number;
};

/**
 * Reads a stream to its end, opening it again after each outage. A browser has few connections to a server, so a hidden
 * tab lets go of its stream and polls, unless it is urgent and there is room.
 */
export async function follow<Message>(feed: Feed<Message>, patience: Patience): Promise<void> {
  let wentSilent = false;
  let claimed = false;

  const read = async (signal: AbortSignal, connected: () => void) => {
    const dead = new AbortController();
    let watchdog = 0;
    const expectMore = () => {
      clearTimeout(watchdog);
      watchdog = window.setTimeout(() => dead.abort(), feed.maxSilenceMs ?? MAX_SILENCE_MS);
    };
    // A proxy may answer in the server's place, or pass on the headers and nothing more.
    const onHeader = (header: Headers) => !wentSilent && header.get("content-type")?.includes("grpc") && connected();
    try {
      expectMore();
      for await (const message of feed.open({ signal: AbortSignal.any([signal, dead.signal]), onHeader })) {
        wentSilent = false;
        connected();
        expectMore();
        feed.receive(message);
      }
    } catch (error) {
      wentSilent ||= dead.signal.aborted;
      throw dead.signal.aborted ? silence() : error;
    } finally {
      clearTimeout(watchdog);
    }
  };

  /** Says whether the stream ended, as opposed to being let go of. */
  const attend = async (connected: () => void) => {
    const release = new AbortController();
    const signal = AbortSignal.any([patience.signal, release.signal]);
    document.addEventListener("visibilitychange", () => release.abort(), { signal });
    try {
      await feed.catchUp?.({ signal, timeoutMs: CALL_TIMEOUT_MS });
      signal.throwIfAborted();
      if (document.hidden) {
        // A tab that was pushed out waits for room, or they would push one another out for ever.
        if (!patience.urgent || (claimed && !roomForHiddenStream())) {
          connected();
          await pause(patience.urgent ? URGENT_POLL_MS : HIDDEN_POLL_MS, signal);
          return false;
        }
        claimHiddenStream(release);
      }
      claimed = document.hidden;
      await read(signal, connected);
      return true;
    } catch (error) {
      if (release.signal.aborted) return false;
      throw error;
    } finally {
      release.abort();
    }
  };

  for (let ended = false; !ended; ) ended = await persist(attend, patience);
}
