import type { Layout } from "./layout";
import type { Frame } from "./stage";

/** A wider wave is shown by its flashing cells alone. */
const MAX_FLYING_BURSTS = 48;

/** The orbs of one wave, on their way from the cells that burst to those that the server says have changed. */
export function Flights({ layout, burst }: { layout: Layout; burst: NonNullable<Frame["burst"]> }) {
  if (burst.wave.bursts.length > MAX_FLYING_BURSTS) return null;
  const changed = new Set(burst.wave.changed);
  return (
    <div class={`flights p${burst.player}`} style={{ "--flight": `${burst.ms}ms` }} aria-hidden="true">
      {burst.wave.bursts.map((index) => {
        const from = layout.centre(index);
        return (
          <span key={index} class="blast" style={{ "--x": from.x, "--y": from.y }}>
            {layout.beside(index, changed).map((target) => {
              const to = layout.centre(target);
              return <i key={target} class="orb" style={{ "--dx": to.x - from.x, "--dy": to.y - from.y }} />;
            })}
          </span>
        );
      })}
    </div>
  );
}
