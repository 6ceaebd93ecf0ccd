/** The most pages of a list that are read to fill one page of matches. */
const MAX_READS = 25;

export type Page<T> = {
  items: T[];
  /** The next page's token; empty on the last. */
  next: string;
  /** How many of the server's pages it took, if more than one. */
  reads?: number;
};

export type Loader<T> = (token: string, signal: AbortSignal) => Promise<Page<T>>;

/** Tokens of our own are a count, and then the token of the list that they build on. */
function split(token: string): [number, string] {
  const [count, ...rest] = token.split(" ");
  return [Number(count), rest.join(" ")];
}

/** Only the items that pass `test`, in pages of `size`. A page is shorter if they are too rare to fill it soon. */
export function filtered<T>(load: Loader<T>, test: (item: T) => boolean, size: number): Loader<T> {
  return async (token, signal) => {
    let [skipped, at] = split(token);
    const items: T[] = [];
    for (let reads = 1; ; reads++) {
      const page = await load(at, signal);
      const found = page.items.filter(test);
      const end = skipped + size - items.length;
      items.push(...found.slice(skipped, end));
      if (end < found.length) return { items, next: `${end} ${at}`, reads };
      if (!page.next || items.length === size || reads === MAX_READS) {
        return { items, next: page.next && `0 ${page.next}`, reads };
      }
      [skipped, at] = [0, page.next];
    }
  };
}

/** Tells `load` how many items came before its page, which the server's tokens do not say. */
export function numbered<T>(load: (token: string, signal: AbortSignal, before: number) => Promise<Page<T>>): Loader<T> {
  return async (token, signal) => {
    const [before, serverToken] = split(token);
    const page = await load(serverToken, signal, before);
    return { ...page, next: page.next && `${before + page.items.length} ${page.next}` };
  };
}
