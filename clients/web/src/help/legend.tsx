export function Legend() {
  return <p>A cell that glows is one orb from bursting.</p>;
}
