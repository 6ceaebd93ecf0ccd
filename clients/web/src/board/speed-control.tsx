import { chosenSpeed, SPEEDS, speed } from "../preferences";
import { Choice } from "../ui/choice";
import { useShortcuts } from "../ui/shortcuts";
import type { Stage } from "./stage";

export function SpeedControl({ stage }: { stage: Stage }) {
  useShortcuts({ Escape: () => stage.skip() });
  return (
    <div class="speed">
      <Choice
        legend="Animation"
        options={SPEEDS.map((name) => [name, name])}
        value={speed()}
        onChange={(name) => {
          chosenSpeed.value = name;
        }}
      />
      <button
        type="button"
        aria-disabled={!stage.playing.value}
        aria-keyshortcuts="Escape"
        onClick={() => stage.skip()}
      >
        Skip
      </button>
    </div>
  );
}
