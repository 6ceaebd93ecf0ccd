// On a board too small for orbs, each cell bears its owner's mark. An element for each would cost too much to draw,
// so a row has one shape for each player, filled with a pattern of their mark.

const MAX_PLAYERS = 16;

export function EmblemPatterns() {
  return (
    <svg class="unseen" aria-hidden="true">
      {Array.from({ length: MAX_PLAYERS }, (_, index) => (
        <pattern key={index} id={`emblem${index + 1}`} width="100" height="100" patternUnits="userSpaceOnUse">
          <rect class={`emblem p${index + 1}`} x="20" y="20" width="52" height="52" />
        </pattern>
      ))}
    </svg>
  );
}

/** For one row, in hundredths of a cell. */
export function Emblems({ owners }: { owners: readonly number[] }) {
  const outlines = new Map<number, string>();
  for (const [col, owner] of owners.entries()) {
    if (owner > 0) outlines.set(owner, `${outlines.get(owner) ?? ""}M${col * 100} 0h100v100h-100z`);
  }
  if (outlines.size === 0) return null;
  return (
    <svg class="emblems" viewBox={`0 0 ${owners.length * 100} 100`} aria-hidden="true">
      {[...outlines].map(([owner, outline]) => (
        <path key={owner} d={outline} fill={`url(#emblem${owner})`} />
      ))}
    </svg>
  );
}
