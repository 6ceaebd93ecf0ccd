import { effect, signal } from "@preact/signals";
import { storedText } from "../storage";

export const apiKey = storedText("api-key", "");

/** Where a question about the key was answered, if it was. */
type Answered = "here" | "in another tab" | undefined;

/** `answer` takes a key that the server has accepted, "" to forget the key, or undefined to leave it as it is. */
type KeyQuestion = { why: string; answered: Promise<Answered>; answer: (key: string | undefined) => void };

export const keyQuestion = signal<KeyQuestion | undefined>(undefined);

/** Calls that are refused together share one question. */
export function askForKey(why: string): Promise<Answered> {
  if (keyQuestion.value) return keyQuestion.value.answered;
  let settle: (answered: Answered) => void;
  const answered = new Promise<Answered>((resolve) => {
    settle = resolve;
  });
  const close = (outcome: Answered) => {
    stopWatching();
    keyQuestion.value = undefined;
    settle(outcome);
  };
  const keyBefore = apiKey.value;
  const stopWatching = effect(() => {
    if (apiKey.value && apiKey.value !== keyBefore) close("in another tab");
  });
  const answer = (key: string | undefined) => {
    close(key === undefined ? undefined : "here");
    if (key !== undefined) apiKey.value = key;
  };
  keyQuestion.value = { why, answered, answer };
  return answered;
}
