import { GameStatus } from "@proto/game";
import { useId, useState } from "preact/hooks";
import { present } from "../api/present";
import { Dialog } from "../ui/dialog";
import { Name, Player } from "../ui/player";
import { namesOf } from "../words";
import type { LiveGame } from "./live";

/** `among` is who at this browser was still in when it was asked. */
type Question = { among: number[]; player: number | undefined };

type Props = { live: LiveGame; busy: boolean; onResign: (player: number) => void };

export function ResignButton({ live, busy, onResign }: Props) {
  const { game } = live.reading.value;
  const { position } = live.stage.frame.value;
  const [question, setQuestion] = useState<Question>();
  const group = useId();
  const names = namesOf(game.seats);
  const out = [...position.out, ...present(game.position).out];
  const running = game.status === GameStatus.RUNNING && !position.winner;
  const here = live.players.filter((player) => !out.includes(player));

  const ask = () => {
    if (busy) return;
    // Of several people, only the one whose turn it plainly is can be presumed to be asking.
    const onTurn = live.settled && live.pending === undefined && here.includes(position.toMove);
    const alone = live.players.filter((player) => !position.out.includes(player)).length < 2;
    setQuestion({ among: here, player: alone ? here[0] : onTurn ? position.toMove : undefined });
    live.stage.skip();
  };

  const holds = running && here.length > 0 && question?.among.join() === here.join();
  const player = question?.player;
  return (
    <>
      <button type="button" aria-disabled={busy} onClick={ask}>
        Resign
      </button>
      {holds && (
        <Dialog
          title="Resign?"
          confirm="Resign"
          onCancel={() => setQuestion(undefined)}
          onConfirm={() => {
            setQuestion(undefined);
            if (player) onResign(player);
          }}
        >
          {(here.length > 1 || !player) && (
            <fieldset class="resigners">
              <legend>Who resigns?</legend>
              {here.map((other) => (
                <label key={other} class="check">
                  <input
                    type="radio"
                    name={group}
                    required
                    checked={other === player}
                    onChange={() => setQuestion({ among: here, player: other })}
                  />
                  <Player player={other} name={names[other - 1]} />
                </label>
              ))}
            </fieldset>
          )}
          <p>This takes {player ? <Name name={names[player - 1]} /> : "them"} out of the game for good.</p>
        </Dialog>
      )}
    </>
  );
}
