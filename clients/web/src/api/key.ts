import { signal } from "@preact/signals";
import { storedText } from "../storage";

export const apiKey = storedText("api-key", "");

type KeyQuestion = { why: string; answered: Promise<boolean>; answer: (key: string | undefined) => void };

export const keyQuestion = signal<KeyQuestion | undefined>(undefined);

/** Says whether the person answered. Calls that are refused together share one question. */
export function askForKey(why: string): Promise<boolean> {
  if (keyQuestion.value) return keyQuestion.value.answered;
  let settle: (answered: boolean) => void;
  const answered = new Promise<boolean>((resolve) => {
    settle = resolve;
  });
  const answer = (key: string | undefined) => {
    if (key !== undefined) apiKey.value = key;
    keyQuestion.value = undefined;
    settle(key !== undefined);
  };
  keyQuestion.value = { why, answered, answer };
  return answered;
}
