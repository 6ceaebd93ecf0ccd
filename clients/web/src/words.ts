import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { type Clock, OutReason, type Seat, SeatKind } from "@proto/game";
import { type Board, type Cell, Topology } from "@proto/position";

/** In the order of styles/players.css. */
const COLOURS = "Red Blue Gold Green Violet Orange Cyan Pink Lime Indigo Brown Silver Teal Plum Olive Slate".split(" ");

export const colourOf = (player: number) => COLOURS[player - 1] ?? `Player ${player}`;

/** Each player's name, or what stands for it. Names that are shared get their colours added. */
export function namesOf(seats: readonly Seat[]): string[] {
  const names = seats.map(
    (seat, index) => seat.name.trim() || (seat.kind === SeatKind.ENGINE ? "Engine" : colourOf(index + 1)),
  );
  const isShared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
  return names.map((name, index) => (isShared(name) ? `${name} (${colourOf(index + 1)})` : name));
}

const DEPARTURES: Partial<Record<OutReason, string>> = {
  [OutReason.ELIMINATED]: "lost every cell",
  [OutReason.RESIGNED]: "resigned",
  [OutReason.TIMEOUT]: "ran out of time",
  [OutReason.ABSENT]: "was not connected",
  [OutReason.CRASHED]: "crashed",
  [OutReason.ILLEGAL_MOVE]: "made an illegal move",
};

export const departure = (reason = OutReason.UNSPECIFIED) => DEPARTURES[reason] ?? "is out";

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** For places, of which there are 16 at most. */
export const ordinal = (place: number) => `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;

export const score = (value = 0) => value.toLocaleString("en", { maximumFractionDigits: 3 });

export const percent = (chance = 0) => `${Math.round(chance * 100)}%`;

export const cellName = (cell: Pick<Cell, "row" | "col"> | undefined) =>
  `row ${cell?.row ?? 0}, column ${cell?.col ?? 0}`;

export function boardName(board: Board | undefined): string {
  if (!board) return "";
  const holes = board.holes.length > 0 ? ` with ${counted(board.holes.length, "hole")}` : "";
  return `${board.rows}×${board.cols}${board.topology === Topology.HEX ? " hex" : ""}${holes}`;
}

export function ago(time: Timestamp | undefined): string {
  if (!time) return "";
  const minutes = Math.floor((Date.now() - timestampMs(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  const hours = Math.floor(minutes / 60);
  return `${hours < 24 ? counted(hours, "hour") : counted(Math.floor(hours / 24), "day")} ago`;
}

/** Rounds down, so that it never promises time that is not there. */
export function clockFace(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  const padded = (count: number) => String(count % 60).padStart(2, "0");
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours >= 1) return `${hours}:${padded(minutes)}:${padded(seconds)}`;
  return `${minutes}:${padded(seconds)}${seconds < 10 ? `.${Math.floor((ms % 1000) / 100)}` : ""}`;
}

/** `whose` follows the starting time, as " each" does. */
export function timeControl({ initialMs, incrementMs, moveMs }: Clock, whose = ""): string {
  if (moveMs > 0) return `${clockFace(moveMs)} a move`;
  return `${clockFace(initialMs)}${whose}${incrementMs > 0 ? `, plus ${incrementMs / 1000} s a move` : ""}`;
}

export const dateName = (date: Date) =>
  date.toLocaleString("en", { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
