import { SeatKind } from "@proto/game";
import type { Bot, ChallengeTerms } from "@proto/tournament";
import { useState } from "preact/hooks";
import { engine } from "../api/clients";
import { present } from "../api/present";
import { call } from "../api/retry";
import { startGame } from "../game/start";
import { engineLevel, playerName } from "../preferences";
import { absolute, links } from "../routes";
import { Choice } from "../ui/choice";
import { CopyField } from "../ui/copy-field";
import { Placeholder, Problem } from "../ui/problem";
import { useAction, useLoad, useTitle } from "../ui/tasks";
import { boardName, counted } from "../words";
import { availability, BotTag, levelOf, ratingName, takesChallenges } from "./status";
import { useBot } from "./use-bot";

const MOVE_TIMES_MS = [60_000, 30_000, 10_000];

/** The boards that a bot takes, or the presets if it takes any. */
async function readBoards(terms: ChallengeTerms | undefined, signal: AbortSignal) {
  if (!terms?.boards.length) {
    const { presets } = await call(engine.listPresets, {}, { signal });
    return presets.map(({ name, board }) => ({ notation: name, players: 2, label: `${boardName(board)} · ${name}` }));
  }
  const boards = [];
  for (const notation of new Set(terms.boards)) {
    const subject = { case: "notation", value: notation } as const;
    const { board, players } = present((await call(engine.describePosition, { subject }, { signal })).position);
    const others = players > 2 ? ` · with ${counted(players - 2, "engine")}` : "";
    boards.push({ notation, players, label: boardName(board) + others });
  }
  return boards;
}

/** Times for a move that the bot takes, longest first; 0 is no clock. */
function moveTimes(terms: ChallengeTerms | undefined): number[] {
  const { minMoveMs = 0, maxMoveMs = 0 } = terms ?? {};
  const times = MOVE_TIMES_MS.map((ms) => Math.min(Math.max(ms, minMoveMs), maxMoveMs || Number.POSITIVE_INFINITY));
  return [...new Set([maxMoveMs, ...times])];
}

function ChallengeForm({ bot }: { bot: Bot }) {
  const terms = bot.challenges;
  const offered = useLoad((signal) => readBoards(terms, signal), [terms?.boards.join("\n")]);
  const [name, setName] = useState(playerName.value);
  const [notation, setNotation] = useState("");
  const [chosenMs, setChosenMs] = useState(0);
  const [movesFirst, setMovesFirst] = useState(true);
  const starting = useAction();
  // It stays mounted while the bot is away, so that nothing that was chosen is lost.
  if (!takesChallenges(bot)) return null;

  const board = offered.value?.find((other) => other.notation === notation) ?? offered.value?.[0];
  if (!board) return <Problem error={offered.error} retry={offered.retry} />;
  const times = moveTimes(terms);
  const moveMs = times.includes(chosenMs) ? chosenMs : present(times[0]);

  const start = (event: Event) => {
    event.preventDefault();
    const level = levelOf(bot);
    const pair = [{ name: name.trim() }, { name: bot.name, kind: level ? SeatKind.ENGINE : SeatKind.BOT, level }];
    const engines = Array.from({ length: board.players - 2 }, () => ({ level: Number(engineLevel.value) }));
    const seats = [...(movesFirst ? pair : pair.reverse()), ...engines];
    void starting.run(async (signal) => {
      await startGame({ notation: board.notation, seats, clock: moveMs ? { moveMs } : undefined }, signal);
      playerName.value = name;
    });
  };

  return (
    <form class="stack" onSubmit={start}>
      <label class="field">
        Your name
        <input value={name} onInput={(event) => setName(event.currentTarget.value)} />
      </label>
      <label class="field">
        Board
        <select value={board.notation} onChange={(event) => setNotation(event.currentTarget.value)}>
          {offered.value?.map((other) => (
            <option key={other.notation} value={other.notation}>
              {other.label}
            </option>
          ))}
        </select>
      </label>
      <label class="field">
        Clock
        <select value={moveMs} onChange={(event) => setChosenMs(Number(event.currentTarget.value))}>
          {times.map((ms) => (
            <option key={ms} value={ms}>
              {ms ? `${counted(ms / 1000, "second")} a move` : "No clock"}
            </option>
          ))}
        </select>
      </label>
      <Choice
        legend="First move"
        options={[
          [true, "You"],
          [false, "The bot"],
        ]}
        value={movesFirst}
        onChange={setMovesFirst}
      />
      <Problem error={starting.error} />
      <button type="submit" class="primary" aria-disabled={starting.busy}>
        Start the game
      </button>
    </form>
  );
}

export function ChallengePage({ name }: { name: string }) {
  const { value: bot, error, retry } = useBot(name);
  useTitle(`Challenge ${bot?.name ?? "a bot"}`);
  if (!bot) return <Placeholder error={error} retry={retry} />;
  return (
    <section class="card narrow challenge">
      <h1>
        Challenge <bdi>{bot.name}</bdi>
      </h1>
      <p class="muted">
        <BotTag bot={bot} /> <a href={links.bot(bot.name)}>Rated {ratingName(bot.rating)}</a>. A challenge is not rated.
      </p>
      <p aria-live="polite">{availability(bot)}</p>
      <ChallengeForm bot={bot} />
      <CopyField label="Lasting link to this page" text={absolute(links.challenge(bot.name))} />
    </section>
  );
}
