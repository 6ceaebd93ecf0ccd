import { useEffect } from "preact/hooks";
import { HelpButton } from "../help/button";
import { speed, WAVE_MS } from "../preferences";
import { useShortcuts } from "../ui/shortcuts";
import type { Replay } from "./replay";

const MIN_STEP_MS = 250;

const ICONS = {
  Start: "M4 3h2v14H4zM17 3v14L7 10z",
  Back: "M13 3l1.5 1.5L9 10l5.5 5.5L13 17l-7-7z",
  Play: "M6 3v14l11-7z",
  Pause: "M5 3h3.5v14H5zM11.5 3H15v14h-3.5z",
  Forward: "M7 3L5.5 4.5 11 10l-5.5 5.5L7 17l7-7z",
  End: "M14 3h2v14h-2zM3 3v14l10-7z",
};

type IconProps = { name: keyof typeof ICONS; disabled?: boolean; onClick: () => void };

function IconButton({ name, disabled = false, onClick }: IconProps) {
  return (
    <button type="button" aria-label={name} title={name} aria-disabled={disabled} onClick={onClick}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <path d={ICONS[name]} />
      </svg>
    </button>
  );
}

export function Transport({ replay }: { replay: Replay }) {
  const { end, variation } = replay;
  const running = replay.running.value;
  const cursor = replay.cursor.value;
  const animating = replay.stage.playing.value;

  useEffect(() => {
    if (!running || animating) return;
    const timer = setTimeout(() => replay.goTo(cursor + 1, cursor + 1 < end), Math.max(MIN_STEP_MS, WAVE_MS[speed()]));
    return () => clearTimeout(timer);
  }, [replay, running, animating, cursor]);

  const toggle = () => replay.goTo(cursor === end ? 0 : cursor, !running);
  const keys = {
    Home: () => replay.goTo(0),
    ArrowLeft: () => (variation.last ? variation.takeBack() : replay.goTo(replay.cursor.value - 1)),
    // One key too many must not throw the tried moves away.
    ArrowRight: () => variation.last || replay.goTo(replay.cursor.value + 1),
    End: () => replay.goTo(end),
    Backspace: () => variation.takeBack(),
  };
  useShortcuts(keys);

  return (
    <>
      <div class="actions transport">
        <IconButton name="Start" onClick={keys.Home} />
        <IconButton name="Back" onClick={keys.ArrowLeft} />
        <IconButton name={running ? "Pause" : "Play"} onClick={toggle} />
        <IconButton name="Forward" disabled={Boolean(variation.last)} onClick={keys.ArrowRight} />
        <IconButton name="End" onClick={keys.End} />
        <HelpButton />
      </div>
      <input
        type="range"
        aria-label="Step"
        min={1}
        max={end + 1}
        value={cursor + 1}
        onInput={(event) => replay.goTo(Number(event.currentTarget.value) - 1)}
      />
    </>
  );
}
