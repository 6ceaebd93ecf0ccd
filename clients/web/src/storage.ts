import { signal } from "@preact/signals";

const PREFIX = "chain-reaction.";

/** What the browser refused to keep. It lasts until the page is closed. */
const unsaved = new Map<string, unknown>();

export const storageFailed = signal(false);

/** Anything missing, damaged or of another shape reads as undefined. */
export function load<T>(key: string, isValid: (value: unknown) => value is T): T | undefined {
  try {
    const value: unknown = unsaved.has(key) ? unsaved.get(key) : JSON.parse(localStorage.getItem(PREFIX + key) ?? "");
    return isValid(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function save(key: string, value: unknown): void {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
    storageFailed.value = true;
  }
}

export const isText = (value: unknown): value is string => typeof value === "string";

/** A string that outlasts a reload, and is the same in every tab. */
export function storedText<T extends string = string>(key: string, fallback: NoInfer<T>, choices?: readonly T[]) {
  const isChoice = (value: unknown): value is T => isText(value) && (!choices || choices.includes(value as T));
  const current = signal(load(key, isChoice) ?? fallback);
  addEventListener("storage", () => {
    current.value = load(key, isChoice) ?? fallback;
  });
  return {
    get value() {
      return current.value;
    },
    set value(text: T) {
      current.value = text;
      save(key, text);
    },
  };
}
