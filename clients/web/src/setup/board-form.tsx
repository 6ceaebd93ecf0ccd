import { Topology } from "@proto/position";
import { engine } from "../api/clients";
import { call } from "../api/retry";
import { Choice } from "../ui/choice";
import { useLoad } from "../ui/tasks";
import { boardName } from "../words";
import { type BoardPlan, MAX_SIDE, MIN_SIDE } from "./plan";

export function BoardForm({ board, onChange }: { board: BoardPlan; onChange: (board: BoardPlan) => void }) {
  const { value: list } = useLoad((signal) => call(engine.listPresets, {}, { signal }), []);
  const presets = list?.presets ?? [];
  const preset = presets.find((other) => other.board?.rows === board.rows && other.board.cols === board.cols);

  const resize = (size: Partial<Pick<BoardPlan, "rows" | "cols">>) => {
    const { rows = board.rows, cols = board.cols } = size;
    onChange({ ...board, rows, cols, holes: board.holes.filter(({ row, col }) => row < rows && col < cols) });
  };

  const side = (label: string, key: "rows" | "cols") => (
    <label class="field">
      {label}
      <select value={board[key]} onChange={(event) => resize({ [key]: Number(event.currentTarget.value) })}>
        {Array.from({ length: MAX_SIDE - MIN_SIDE + 1 }, (_, step) => (
          <option key={step} value={MIN_SIDE + step}>
            {MIN_SIDE + step}
          </option>
        ))}
      </select>
    </label>
  );

  return (
    <section class="card">
      <h2>Board</h2>
      <fieldset class="presets" aria-label="Presets">
        {presets.map((other) => (
          <button
            key={other.name}
            type="button"
            aria-pressed={other === preset}
            onClick={() => resize(other.board ?? {})}
          >
            {boardName(other.board)}
            <small>{other.name}</small>
          </button>
        ))}
      </fieldset>
      <div class="fields">
        {side("Rows", "rows")}
        {side("Columns", "cols")}
        <Choice
          legend="Cells"
          options={[
            [Topology.GRID, "Grid"],
            [Topology.HEX, "Hex"],
          ]}
          value={board.topology}
          onChange={(topology) => onChange({ ...board, topology })}
        />
      </div>
    </section>
  );
}
