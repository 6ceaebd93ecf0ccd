import type { ComponentChildren } from "preact";

export type Column<T> = {
  title: string;
  /** What the title is short for. */
  meaning?: string;
  value: (row: T) => ComponentChildren;
};

type Props<T> = {
  label: string;
  rows: readonly T[];
  /** The first is the score, which stays beside the name on a narrow screen. The others then go below it. */
  columns: readonly Column<T>[];
  bot: (row: T) => ComponentChildren;
  /** What comes and goes has a place of its own, so that it moves nothing. */
  status: ((row: T) => ComponentChildren) | undefined;
};

export function RankTable<T extends { rank: number; name: string }>({ label, rows, columns, bot, status }: Props<T>) {
  return (
    <table class="standings" aria-label={label}>
      <thead>
        <tr>
          <th scope="col">Rank</th>
          <th scope="col">Bot</th>
          {columns.map(({ title, meaning }) => (
            <th key={title} scope="col">
              {meaning ? <abbr title={meaning}>{title}</abbr> : title}
            </th>
          ))}
          {status && <th scope="col" aria-label="Status" />}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.name}>
            <td>{row.rank}</td>
            <th scope="row">{bot(row)}</th>
            {columns.map(({ title, value }, place) => (
              <td key={title} class={place === 0 ? "points" : "minor"} data-title={title}>
                {value(row)}
              </td>
            ))}
            {status && <td class="status">{status(row)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
