import { type TournamentFormat, TournamentStatus } from "@proto/tournament";
import type { ComponentChildren } from "preact";
import { RankTable } from "../ui/rank-table";
import { useSteady } from "../ui/steady";
import { columnsFor } from "./columns";
import type { Table } from "./live";
import { DepartureTag, WatchLink } from "./tags";

type Props = {
  format: TournamentFormat;
  table: Table;
  chosen: string;
  onChoose: (bot: string) => void;
  children: ComponentChildren;
};

export function Standings({ format, table, chosen, onChoose, children }: Props) {
  const { standings, bracket, running, progress } = table;
  const isOver = progress?.status === TournamentStatus.FINISHED;
  const { area, items } = useSteady(standings, ({ name }) => name);
  const { columns, explanation } = columnsFor(format, standings, bracket);
  return (
    <section ref={area} class="card">
      <RankTable
        label="Standings"
        rows={items}
        columns={columns}
        bot={(standing) => (
          <>
            <button
              type="button"
              class="link"
              title="List this bot's games"
              aria-pressed={standing.name === chosen}
              onClick={() => onChoose(standing.name === chosen ? "" : standing.name)}
            >
              <bdi>{standing.name}</bdi>
            </button>{" "}
            <DepartureTag standing={standing} />
          </>
        )}
        status={isOver ? undefined : ({ name }) => <WatchLink bot={name} running={running} />}
      />
      {children}
      <p class="muted">{explanation} Pick a bot to list only its games.</p>
    </section>
  );
}
