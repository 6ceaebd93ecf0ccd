import { LEVELS } from "../preferences";

const NOTES: Record<number, string> = { 1: " · beginner", 10: " · strongest" };

type Props = { label: string; level: number; onChange: (level: number) => void };

export function LevelSelect({ label, level, onChange }: Props) {
  return (
    <select aria-label={label} value={level} onChange={(event) => onChange(Number(event.currentTarget.value))}>
      {LEVELS.map((option) => (
        <option key={option} value={option}>{`Level ${option}${NOTES[option] ?? ""}`}</option>
      ))}
    </select>
  );
}
