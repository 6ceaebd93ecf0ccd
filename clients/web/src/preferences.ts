import { signal } from "@preact/signals";
import { storedText } from "./storage";

/** How long a wave takes at each speed. */
export const WAVE_MS = { Slow: 800, Normal: 380, Fast: 150, Off: 0 };
export type Speed = keyof typeof WAVE_MS;
export const SPEEDS = Object.keys(WAVE_MS) as Speed[];

const motionQuery = matchMedia("(prefers-reduced-motion: reduce)");
export const reducedMotion = signal(motionQuery.matches);
motionQuery.addEventListener("change", () => {
  reducedMotion.value = motionQuery.matches;
});

export const chosenSpeed = storedText<Speed | "">("speed", "", SPEEDS);
export const speed = (): Speed => chosenSpeed.value || (reducedMotion.value ? "Off" : "Normal");

export const LEVELS = Array.from({ length: 10 }, (_, index) => index + 1);
export const engineLevel = storedText("level", "2", LEVELS.map(String));
export const playerName = storedText("name", "");
export const theme = storedText<"light" | "dark" | "">("theme", "", ["light", "dark"]);
