import { Grade } from "@proto/analysis_service";
import type { Verdict } from "./verdicts";

/** The worst first, with the signs that chess gives them. */
export const GRADES = [
  { grade: Grade.BLUNDER, phrase: "a blunder", one: "blunder", many: "blunders", sign: "??" },
  { grade: Grade.MISTAKE, phrase: "a mistake", one: "mistake", many: "mistakes", sign: "?" },
  { grade: Grade.INACCURACY, phrase: "an inaccuracy", one: "inaccuracy", many: "inaccuracies", sign: "?!" },
];

export const gradeOf = (verdict: Verdict | undefined) => GRADES.find(({ grade }) => grade === verdict?.grade);

/** For a move that has a grade, or else is a turning point. */
export const faultOf = (verdict: Verdict) => `Move ${verdict.ply}: ${gradeOf(verdict)?.phrase ?? "a turning point"}`;
