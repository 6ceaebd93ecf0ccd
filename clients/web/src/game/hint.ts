import type { Line } from "@proto/game_service";
import { useEffect, useState } from "preact/hooks";
import { games } from "../api/clients";
import { call } from "../api/retry";
import type { Frame } from "../board/stage";

export type Hint = { busy?: boolean; line?: Line | undefined; error?: unknown };

/** The engine's advice on the position on show, which may not be the server's. It lapses with that position. */
export function useHint({ position, ply }: Frame, allowed: boolean) {
  const turn = `${allowed} ${ply} ${position.out.length}`;
  const [asked, setAsked] = useState<Hint & { turn: string; search: AbortController }>();
  const hint: Hint = asked?.turn === turn ? asked : {};
  useEffect(() => () => asked?.search.abort(), [turn, asked?.search]);

  const ask = async () => {
    if (hint.busy) return;
    const search = new AbortController();
    setAsked({ turn, search, busy: true });
    const subject = { case: "position", value: position } as const;
    const outcome = await call(games.suggestMove, { subject }, { signal: search.signal, slow: true }).then(
      ({ lines }) => ({ line: lines[0] }),
      (error) => ({ error }),
    );
    setAsked((latest) =>
      latest?.search !== search ? latest : search.signal.aborted ? undefined : { turn, search, ...outcome },
    );
  };
  return { ...hint, ask: allowed ? ask : undefined };
}
