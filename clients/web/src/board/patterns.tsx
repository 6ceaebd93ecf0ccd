// On a large board an element for each orb would cost too much to paint. So a row has one shape for all of its cells
// that look alike, filled with a pattern. A cell is 100 units wide.
import { MAX_DRAWN_ORBS } from "./square";

/** `orbs` is 0 for the owner's mark alone, which is all that the smallest cells have room for. */
const idOf = (player: number, orbs: number) => `p${player}-orbs${orbs}`;

const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);

function Pattern({ player, orbs }: { player: number; orbs: number }) {
  return (
    <pattern id={idOf(player, orbs)} class={`p${player}`} width="100" height="100" patternUnits="userSpaceOnUse">
      {orbs === 0 && <rect class="emblem" x="20" y="20" width="52" height="52" />}
      <g class={`cluster of${orbs}`}>
        {upTo(orbs).map((place) => (
          <g key={place}>
            <circle r="50" />
            <circle r="50" fill="url(#gloss)" />
            <rect class="emblem" x="-23" y="-23" width="46" height="46" />
          </g>
        ))}
      </g>
    </pattern>
  );
}

export function Patterns({ players }: { players: number }) {
  return (
    <svg class="patterns unseen" aria-hidden="true">
      <radialGradient id="gloss" cx="0.34" cy="0.28" r="0.9">
        <stop stop-color="#fff" stop-opacity="0.45" />
        <stop offset="0.42" stop-color="#888" stop-opacity="0" />
        <stop offset="1" stop-color="#100828" stop-opacity="0.32" />
      </radialGradient>
      {upTo(players).flatMap((player) =>
        [0, ...upTo(MAX_DRAWN_ORBS)].map((orbs) => <Pattern key={idOf(player, orbs)} player={player} orbs={orbs} />),
      )}
    </svg>
  );
}

/** `orbs` is left out for the owners' marks alone. */
export function PatternedRow({ owners, orbs }: { owners: readonly number[]; orbs: readonly number[] | undefined }) {
  const outlines = new Map<string, string>();
  for (const [col, owner] of owners.entries()) {
    if (owner === 0) continue;
    const id = idOf(owner, Math.min(orbs?.[col] ?? 0, MAX_DRAWN_ORBS));
    outlines.set(id, `${outlines.get(id) ?? ""}M${col * 100} 0h100v100h-100z`);
  }
  if (outlines.size === 0) return null;
  return (
    <svg class="patterned" viewBox={`0 0 ${owners.length * 100} 100`} aria-hidden="true">
      {[...outlines].map(([id, outline]) => (
        <path key={id} d={outline} fill={`url(#${id})`} />
      ))}
    </svg>
  );
}
