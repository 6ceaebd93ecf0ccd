import { create } from "@bufbuild/protobuf";
import { CellSchema } from "@proto/position";
import { engine } from "../api/clients";
import { apiKey } from "../api/key";
import { present } from "../api/present";
import { call } from "../api/retry";
import { Board } from "../board/board";
import { Layout } from "../board/layout";
import { Stage } from "../board/stage";
import { useLoad } from "../ui/tasks";
import { pause } from "../waiting";

const NOTATION = "5x5 1A.1B.1B/2A3A3B2B./.3A3B3B1B/1A2A3B1B2B/1A.1B2B1B turn=A";
const CELL = create(CellSchema, { row: 2, col: 1 });
const OPENING_PAUSE_MS = 1200;

async function stageDemo(signal: AbortSignal): Promise<Stage> {
  const subject = { case: "notation", value: NOTATION } as const;
  const patience = { signal, quiet: true };
  const before = await call(engine.describePosition, { subject }, patience);
  const after = await call(engine.applyMove, { subject, cell: CELL, waveEffects: true }, patience);
  const position = present(before.position);
  const stage = new Stage(new Layout(present(position.board), before.criticalMasses), { position, ply: 0 });
  void pause(OPENING_PAUSE_MS, signal).then(() => stage.play({ ...after, player: 1, cell: CELL, ply: 1 }));
  return stage;
}

/** One cascade, played once, to show what the game is. */
export function Demo() {
  const { value: stage } = useLoad(stageDemo, [apiKey.value]);
  return (
    <div class="demo p1" inert>
      {stage && <Board layout={stage.layout} label="An example" frame={stage.frame.value} />}
    </div>
  );
}
