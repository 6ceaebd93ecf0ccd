import { isText, load, save } from "../storage";
import { newRequestId } from "./request-id";

/** Without TLS, a browser has six connections to a server for all of its tabs. */
const MAX_HIDDEN_STREAMS = 2;

/** The hidden tabs that hold a stream, newest first. Web Locks would do, but plain HTTP has none. */
const KEY = "hidden-streams";
const TAB = newRequestId();

const holders = () => (load(KEY, Array.isArray) ?? []).filter(isText);

export const roomForHiddenStream = () => holders().length < MAX_HIDDEN_STREAMS;

/** Takes a place until `release` aborts, and aborts it if newer tabs push this one out. So a crashed tab blocks nobody. */
export function claimHiddenStream(release: AbortController): void {
  const { signal } = release;
  const others = () => holders().filter((tab) => tab !== TAB);
  save(KEY, [TAB, ...others()].slice(0, MAX_HIDDEN_STREAMS));
  addEventListener("storage", () => holders().includes(TAB) || release.abort(), { signal });
  addEventListener("pagehide", () => release.abort(), { signal });
  signal.addEventListener("abort", () => holders().includes(TAB) && save(KEY, others()));
}
