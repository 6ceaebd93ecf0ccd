import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Legend } from "./legend";

const KEYS = {
  "Arrows, Home, End, Page Up, Page Down": "Move about the board",
  "Enter, Space": "Drop an orb, or in a review try a move",
  H: "Ask for a hint",
  Esc: "Skip the animation",
  "Left, Right, Home, End": "Step through a review, when the focus is not on the board",
  Backspace: "Take back a move that you tried in a review",
  "?": "Open this help",
};

export function HelpDialog({ onClose }: { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="help" aria-labelledby={titleId} onClose={onClose}>
      <header>
        <h2 id={titleId}>How to play</h2>
        <button type="button" class="small" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      <div class="stack">
        <ol>
          <li>Take turns to drop an orb on an empty cell or one of your own.</li>
          <li>
            A cell bursts when it has an orb for each of its neighbours. On a grid that is 2 in a corner, 3 on an edge
            and 4 elsewhere.
          </li>
          <li>Each neighbour gets one of the orbs and becomes yours, and may burst in turn.</li>
          <li>Lose your last cell, or run out of time, and you are out. The last player left wins.</li>
        </ol>
        <h3>On the board</h3>
        <Legend />
        <p>Rows and columns count from 0, at the top left. A tap on the board skips an animation.</p>
        <h3>Keys</h3>
        <dl class="keys">
          {Object.entries(KEYS).map(([keys, effect]) => (
            <div key={keys}>
              <dt>{keys}</dt>
              <dd>{effect}</dd>
            </div>
          ))}
        </dl>
      </div>
    </dialog>
  );
}
