import { Topology } from "@proto/position";
import { Layout } from "../board/layout";
import { Square } from "../board/square";

/** One cell that would burst at four orbs. */
const SAMPLE = new Layout({ rows: 1, cols: 1, topology: Topology.GRID }, [4]);

const SIGNS = [
  { orbs: 3, marks: "", meaning: "A cell that glows and trembles is full: one more orb bursts it." },
  { orbs: 1, marks: "last", meaning: "A plain rim marks the last move." },
  { orbs: 0, marks: "hint", meaning: "Green marks a hint, or in a review a better move." },
  {
    orbs: 0,
    marks: "",
    ring: true,
    meaning: "A ring marks a move on its way to the server, or in a review the move that was made.",
  },
];

export function Legend() {
  return (
    <ul class="signs">
      {SIGNS.map(({ orbs, marks, ring, meaning }) => (
        <li key={meaning}>
          <div class="sample ornate p1" aria-hidden="true" inert>
            <Square
              layout={SAMPLE}
              index={0}
              orbs={orbs}
              owner={orbs && 1}
              ownerName=""
              marks={marks}
              tabStop={false}
              flat={false}
              ornate
            />
            {ring && <i class="ring of-played" />}
          </div>
          {meaning}
        </li>
      ))}
    </ul>
  );
}
