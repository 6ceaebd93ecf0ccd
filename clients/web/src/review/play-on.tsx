import { type Game, SeatKind } from "@proto/game";
import type { Position } from "@proto/position";
import { useState } from "preact/hooks";
import { seatsIn } from "../game/seats";
import { importGame } from "../game/start";
import { engineLevel, LEVELS, playerName } from "../preferences";
import { links } from "../routes";
import { Dialog } from "../ui/dialog";
import { Player } from "../ui/player";
import { Toast } from "../ui/problem";
import { useAction } from "../ui/tasks";
import { namesOf } from "../words";
import type { Replay } from "./replay";

/** In place of an engine's level. */
const PERSON = 0;

/** People keep the seats that they had at this browser, or else take the side to move. The engine takes the rest. */
function suggestedLevels(game: Game, position: Position): number[] {
  const { tokens } = seatsIn(game.id);
  const stillIn = tokens.some((token, index) => token && !position.out.includes(index + 1));
  return game.seats.map((seat, index) => {
    if (stillIn ? tokens[index] : index + 1 === position.toMove) return PERSON;
    return seat.level || Number(engineLevel.value);
  });
}

/** Nobody plays under the name of somebody elsewhere. */
function seatsFor(game: Game, levels: readonly number[]) {
  const { tokens } = seatsIn(game.id);
  const alone = levels.filter((level) => level === PERSON).length === 1;
  return levels.map((level, index) => {
    if (level !== PERSON) return { kind: SeatKind.ENGINE, level };
    return {
      kind: SeatKind.HOST,
      name: tokens[index] ? (game.seats[index]?.name ?? "") : alone ? playerName.value : "",
    };
  });
}

/** Starts a new game whose history is the moves up to the board on show. */
export function PlayOn({ replay }: { replay: Replay }) {
  const { game, stage } = replay;
  const [levels, setLevels] = useState<number[]>();
  const starting = useAction();
  const { position } = stage.frame.value;
  const names = namesOf(game.seats);

  const ask = () => {
    // The question is about a board that stands still.
    stage.skip();
    const { position } = stage.frame.value;
    if (!position.winner) setLevels(suggestedLevels(game, position));
    replay.running.value = false;
  };
  const start = (chosen: number[]) => {
    const request = { record: replay.record(), seats: seatsFor(game, chosen), unlisted: game.unlisted };
    setLevels(undefined);
    void starting.run(async (signal) => location.assign(links.game(await importGame(request, signal))));
  };

  return (
    <>
      <button type="button" aria-disabled={position.winner > 0 || starting.busy} onClick={ask}>
        Play on from here
      </button>
      <Toast error={starting.error} />
      {levels && (
        <Dialog
          title="Play on from here"
          confirm="Play"
          onConfirm={() => start(levels)}
          onCancel={() => setLevels(undefined)}
        >
          <p>This starts a new game with the moves so far, and no clock.</p>
          {levels.map(
            (level, index) =>
              !position.out.includes(index + 1) && (
                <label key={index} class="successor">
                  <Player player={index + 1} name={names[index]} />
                  <select
                    value={level}
                    onChange={(event) => setLevels(levels.with(index, Number(event.currentTarget.value)))}
                  >
                    <option value={PERSON}>Person here</option>
                    {LEVELS.map((option) => (
                      <option key={option} value={option}>{`Engine, level ${option}`}</option>
                    ))}
                  </select>
                </label>
              ),
          )}
        </Dialog>
      )}
    </>
  );
}
