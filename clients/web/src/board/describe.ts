import type { Position } from "@proto/position";
import { engine } from "../api/clients";
import { present } from "../api/present";
import { call, type Patience } from "../api/retry";
import { Layout } from "./layout";

/** Asks the server for the critical masses, which are a matter of the rules. */
export async function layoutOf(position: Position, patience: Patience): Promise<Layout> {
  const answer = await call(engine.describePosition, { subject: { case: "position", value: position } }, patience);
  return new Layout(present(position.board), answer.criticalMasses);
}
