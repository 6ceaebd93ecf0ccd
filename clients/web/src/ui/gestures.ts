/** A press this soon after the last release is part of the same gesture. */
const DOUBLE_PRESS_MS = 350;
/** How far apart the presses of a double click or a double tap may land. */
const MOUSE_SLOP_PX = 12;
const TOUCH_SLOP_PX = 32;

const CELL = "[role=gridcell]";
const CONTROL = `${CELL}, a, button, input, label, select, summary, textarea`;
const PRESSING_KEYS = ["Enter", " "];

/** One press, or several in quick succession. `control` is what the first was aimed at. */
type Gesture = { control: Element | null; first: Event; endedAt: number };

/** A press on a cell that begins before this time does nothing. */
let cellsWakeAt = 0;
/** Where the mouse is, and where it rested when the cells fell asleep, if taking aim elsewhere wakes them. */
let mouse: PointerEvent | undefined;
let restedAt: PointerEvent | "anywhere" | undefined;

export function ignoreCellsFor(ms: number, { untilAimed = false } = {}): void {
  const now = performance.now();
  restedAt = untilAimed && (restedAt || cellsWakeAt <= now) ? (mouse ?? "anywhere") : undefined;
  cellsWakeAt = Math.max(cellsWakeAt, now + ms);
}

const distance = (one: PointerEvent, other: PointerEvent) =>
  Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);

const controlUnder = (event: Event) => (event.target instanceof Element ? event.target.closest(CONTROL) : null);

function isInSamePlace({ control, first }: Gesture, event: PointerEvent): boolean {
  if (!(first instanceof PointerEvent)) return false;
  if (control && control === controlUnder(event)) return true;
  return distance(first, event) <= (event.pointerType === "mouse" ? MOUSE_SLOP_PX : TOUCH_SLOP_PX);
}

/** A button may be pressed as often as one likes. A cell may not, and nor may what has since taken a button's place. */
function isUnintended({ control }: Gesture, event: Event): boolean {
  const target = controlUnder(event);
  return target !== null && (target !== control || target.matches(CELL));
}

/**
 * Makes one gesture do one thing, on every page. The second half of a double tap, a double click or a doubled or held
 * Enter lands on whatever the first half has put there: often the board, with somebody else to move.
 */
export function ignoreUnintendedPresses(): void {
  let gesture: Gesture | undefined;
  let ignoring = false;
  let pressedAt = 0;

  const isRecent = (event: Event) => gesture !== undefined && event.timeStamp - gesture.endedAt < DOUBLE_PRESS_MS;
  const press = (event: Event, continues: boolean) => {
    if (!gesture || !continues) gesture = { control: controlUnder(event), first: event, endedAt: event.timeStamp };
    gesture.endedAt = event.timeStamp;
    pressedAt = event.timeStamp;
    ignoring = continues && isUnintended(gesture, event);
  };
  const isIgnored = (event: Event) => ignoring || (pressedAt < cellsWakeAt && controlUnder(event)?.matches(CELL));
  const startAfresh = () => {
    gesture = undefined;
    cellsWakeAt = 0;
  };
  const ignore = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const on = <Name extends keyof WindowEventMap>(name: Name, listener: (event: WindowEventMap[Name]) => void) =>
    addEventListener(name, listener, { capture: true });

  on("pointerdown", (event) => press(event, gesture !== undefined && isRecent(event) && isInSamePlace(gesture, event)));
  on("pointerup", (event) => {
    if (gesture) gesture.endedAt = event.timeStamp;
  });
  on("pointermove", (event) => {
    if (event.pointerType !== "mouse") return;
    mouse = event;
    if (gesture?.first instanceof PointerEvent && !isInSamePlace(gesture, event)) gesture = undefined;
    if (restedAt && (restedAt === "anywhere" || distance(restedAt, event) > MOUSE_SLOP_PX)) cellsWakeAt = 0;
  });
  // A drag that scrolls has pressed nothing.
  on("pointercancel", startAfresh);
  on("click", (event) => {
    // A click without a count comes from a key or a screen reader.
    if (isIgnored(event) && event.detail > 0) ignore(event);
  });
  on("keydown", (event) => {
    if (!PRESSING_KEYS.includes(event.key)) return startAfresh();
    press(event, gesture?.first instanceof KeyboardEvent && (event.repeat || isRecent(event)));
    if (isIgnored(event)) ignore(event);
  });
  on("keyup", (event) => {
    if (gesture && PRESSING_KEYS.includes(event.key)) gesture.endedAt = event.timeStamp;
  });
}
