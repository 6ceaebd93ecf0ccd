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
