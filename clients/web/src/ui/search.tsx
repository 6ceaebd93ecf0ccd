import { useEffect, useState } from "preact/hooks";
import { useQuery } from "../history";

/** As long as a name can be, in UTF-16. */
const MAX_LENGTH = 128;
const TYPING_PAUSE_MS = 250;

const folded = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Whether each word of `search` is part of one of the names, whatever the letter case and accents. */
export function matches(search: string, names: readonly string[]): boolean {
  const text = folded(names.join(" "));
  return folded(search)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** A search field, and what it held when the typing last paused. */
export function useSearch(label: string) {
  const [typed, setTyped] = useQuery("q");
  const wanted = typed.slice(0, MAX_LENGTH).trim();
  const [search, setSearch] = useState(wanted);
  useEffect(() => {
    const timer = setTimeout(() => setSearch(wanted), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [wanted]);
  const field = (
    <label class="field">
      {label}
      <input
        type="search"
        dir="auto"
        maxLength={MAX_LENGTH}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </label>
  );
  return { search, field };
}
