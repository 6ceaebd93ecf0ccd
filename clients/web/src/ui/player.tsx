import type { ComponentChildren } from "preact";

export function Orb({ player }: { player: number }) {
  return <i class={`orb badge p${player}`} aria-hidden="true" />;
}

/** `bdi` keeps a right-to-left name from reordering the words around it. */
export function Player({ player, name }: { player: number; name: string | undefined }) {
  return (
    <span class="player">
      <Orb player={player} />
      <bdi>{name}</bdi>
    </span>
  );
}

/** A name and what is said of it, on one line. Where that is too long, only the name is cut short. */
export function Named({ name, children }: { name: string | undefined; children: ComponentChildren }) {
  return (
    <span class="named">
      <bdi title={name}>{name}</bdi> <span>{children}</span>
    </span>
  );
}

/** A name within a sentence, cut short if it is long. */
export function Name({ name }: { name: string | undefined }) {
  return (
    <bdi class="short-name" title={name}>
      {name}
    </bdi>
  );
}
