import { SeatKind } from "@proto/game";
import { Topology } from "@proto/position";
import { engineLevel, LEVELS, playerName } from "../preferences";
import { isText, load, save } from "../storage";

export const MIN_SIDE = 2;
export const MAX_SIDE = 64;
export const MIN_PLAYERS = 2;
export const MAX_PLAYERS = 16;

const KEY = "setup";
const MINUTE = 60_000;

export const CLOCKS = {
  "No clock": undefined,
  "1 min + 1 s a move": { initialMs: MINUTE, incrementMs: 1000 },
  "3 min + 2 s a move": { initialMs: 3 * MINUTE, incrementMs: 2000 },
  "10 min + 5 s a move": { initialMs: 10 * MINUTE, incrementMs: 5000 },
  "10 seconds a move": { moveMs: 10_000 },
  "30 seconds a move": { moveMs: 30_000 },
  "A day a move": { moveMs: 24 * 60 * MINUTE },
};

export type BoardPlan = { rows: number; cols: number; topology: Topology; holes: { row: number; col: number }[] };
export type SeatPlan = { kind: SeatKind; name: string; level: number };
/** What the form holds. */
export type Plan = { board: BoardPlan; seats: SeatPlan[]; clock: keyof typeof CLOCKS; unlisted: boolean };

export const newSeat = (kind: SeatKind, name = ""): SeatPlan => ({ kind, name, level: Number(engineLevel.value) });

export const defaultPlan = (inviting: boolean): Plan => ({
  board: { rows: 9, cols: 6, topology: Topology.GRID, holes: [] },
  seats: [newSeat(SeatKind.HOST, playerName.value), newSeat(inviting ? SeatKind.OPEN : SeatKind.ENGINE)],
  clock: "No clock",
  unlisted: false,
});

const isBetween = (value: number, min: number, max: number) => Number.isInteger(value) && value >= min && value <= max;

const isBoard = ({ rows, cols, topology, holes }: BoardPlan) =>
  [rows, cols].every((side) => isBetween(side, MIN_SIDE, MAX_SIDE)) &&
  [Topology.GRID, Topology.HEX].includes(topology) &&
  holes.every(({ row, col }) => isBetween(row, 0, rows - 1) && isBetween(col, 0, cols - 1));

const isSeat = ({ kind, name, level }: SeatPlan) =>
  [SeatKind.HOST, SeatKind.OPEN, SeatKind.ENGINE].includes(kind) && isText(name) && LEVELS.includes(level);

/** It throws on a value of quite another shape, which `load` takes as a no. */
function isPlan(value: unknown): value is Plan {
  const { board, seats, clock, unlisted } = value as Plan;
  const hasSeats = isBetween(seats.length, MIN_PLAYERS, MAX_PLAYERS) && seats.every(isSeat);
  return isBoard(board) && hasSeats && Object.hasOwn(CLOCKS, clock) && typeof unlisted === "boolean";
}

export const keepPlan = (plan: Plan) => save(KEY, plan);

/** The form as it was left, but with a seat for a friend if the person has come to invite one. */
export function keptPlan(inviting: boolean): Plan {
  const fresh = defaultPlan(inviting);
  const kept = load(KEY, isPlan) ?? fresh;
  return inviting && !kept.seats.some(({ kind }) => kind === SeatKind.OPEN) ? { ...kept, seats: fresh.seats } : kept;
}
