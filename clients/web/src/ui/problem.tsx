import { explain } from "../api/errors";
import { links } from "../routes";
import { useTitle } from "./tasks";

type Props = { error: unknown; retry?: (() => void) | undefined };

export function Problem({ error, retry }: Props) {
  if (!error) return null;
  return (
    <div class="problem" role="alert">
      <span>{explain(error)}</span>
      {retry && (
        <button type="button" class="small" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Floats over the page, so that the board does not shift under a finger. */
export function Toast({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <div class="toast">
      <Problem error={error} />
    </div>
  );
}

/** Stands in for a page that has not loaded. */
export function Placeholder({ error, retry }: Props) {
  return error ? <Failure error={error} retry={retry} /> : <p class="loading">Loading…</p>;
}

function Failure({ error, retry }: Props) {
  // The tab must not go on saying whose turn it is.
  useTitle("");
  return (
    <section class="card narrow">
      <h1>This page cannot be shown</h1>
      <Problem error={error} retry={retry} />
      <a href={links.home}>Back to the start</a>
    </section>
  );
}
