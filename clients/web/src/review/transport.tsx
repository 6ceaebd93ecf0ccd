import { useEffect, useState } from "preact/hooks";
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

function IconButton({ name, onClick }: { name: keyof typeof ICONS; onClick: () => void }) {
  return (
    <button type="button" aria-label={name} title={name} onClick={onClick}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <path d={ICONS[name]} />
      </svg>
    </button>
  );
}

export function Transport({ replay }: { replay: Replay }) {
  const [running, setRunning] = useState(false);
  const cursor = replay.cursor.value;
  const animating = replay.stage.playing.value;
  const last = replay.steps.length - 1;

  useEffect(() => {
    if (cursor === last) setRunning(false);
    if (!running || animating) return;
    const timer = setTimeout(() => replay.goTo(cursor + 1), Math.max(MIN_STEP_MS, WAVE_MS[speed()]));
    return () => clearTimeout(timer);
  }, [replay, running, animating, cursor, last]);

  const goTo = (index: number) => {
    setRunning(false);
    replay.goTo(index);
  };
  const toggle = () => {
    if (cursor === last) replay.goTo(0);
    setRunning(!running);
  };
  const keys = {
    Home: () => goTo(0),
    ArrowLeft: () => goTo(replay.cursor.value - 1),
    ArrowRight: () => goTo(replay.cursor.value + 1),
    End: () => goTo(last),
  };
  useShortcuts(keys);

  return (
    <>
      <input
        type="range"
        aria-label="Step"
        max={last}
        value={cursor}
        onInput={(event) => goTo(Number(event.currentTarget.value))}
      />
      <div class="actions transport">
        <IconButton name="Start" onClick={keys.Home} />
        <IconButton name="Back" onClick={keys.ArrowLeft} />
        <IconButton name={running ? "Pause" : "Play"} onClick={toggle} />
        <IconButton name="Forward" onClick={keys.ArrowRight} />
        <IconButton name="End" onClick={keys.End} />
      </div>
    </>
  );
}
