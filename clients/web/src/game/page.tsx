import { GameStatus } from "@proto/game";
import { useEffect, useState } from "preact/hooks";
import { reasonOf } from "../api/errors";
import { present } from "../api/present";
import { Board } from "../board/board";
import { SpeedControl } from "../board/speed-control";
import { absolute, links } from "../routes";
import { CopyField } from "../ui/copy-field";
import { Placeholder, Toast } from "../ui/problem";
import { useShortcuts } from "../ui/shortcuts";
import { useLoad, useTitle } from "../ui/tasks";
import { namesOf } from "../words";
import { Actions } from "./actions";
import { Banner } from "./banner";
import { Facts } from "./facts";
import { headline, tabTitle } from "./headline";
import { useHint } from "./hint";
import { Invitations } from "./invitations";
import { useNoLateMoves } from "./late-presses";
import { LiveGame } from "./live";
import { AwaitedPlayers, RematchOff } from "./rematch-notices";
import { Roster } from "./roster";

export function GamePage({ gameId }: { gameId: string }) {
  const { value: live, error, retry } = useLoad((signal) => LiveGame.open(gameId, signal), [gameId]);
  const failure = error ?? live?.failure.value;
  if (live && !failure) return <Table live={live} />;
  const game = live?.reading.value.game;
  const declined = game?.rematchOf && game.status === GameStatus.WAITING && reasonOf(failure) === "GAME_NOT_FOUND";
  return declined ? <RematchOff game={game} /> : <Placeholder error={failure} retry={retry} />;
}

function Table({ live }: { live: LiveGame }) {
  const { stage, pending } = live;
  const seats = live.seats.value;
  const reading = live.reading.value;
  const { game } = reading;
  const frame = stage.frame.value;
  const { position } = frame;
  const myTurn = live.settled && game.status === GameStatus.RUNNING && live.holds(position.toMove);
  const mayMove = myTurn && pending === undefined;
  // The tab's title does not wait for the animation: it is for somebody who is looking elsewhere.
  useTitle(tabTitle(headline(game, present(game.position), seats.tokens)));

  const [refusal, setRefusal] = useState<unknown>();
  useEffect(() => setRefusal(undefined), [frame.ply, position.out.length]);
  useNoLateMoves({
    animating: stage.playing.value,
    waiting: game.status === GameStatus.WAITING,
    playersOut: position.out.length,
    sharesBrowser: live.players.length > 1,
  });
  const pick = (index: number) => {
    if (stage.playing.value) stage.skip();
    else if (mayMove && stage.layout.masses[index]) {
      setRefusal(undefined);
      live.move(index).catch(setRefusal);
    }
  };

  const hint = useHint(frame, mayMove);
  useShortcuts(hint.ask ? { h: hint.ask, H: hint.ask } : {});

  const featured = position.winner || position.toMove;
  return (
    <div
      class={`table game p${featured} ${position.winner ? "over" : ""} ${game.aborted ? "aborted" : ""}`}
      style={stage.layout.proportions}
    >
      <Banner live={live} hint={hint} myTurn={myTurn} />
      <Board
        layout={stage.layout}
        label="Board"
        frame={frame}
        names={namesOf(game.seats)}
        legal={mayMove && game.ply === frame.ply ? game.legalMoves : undefined}
        hint={stage.layout.indexOf(hint.line?.cell)}
        pending={stage.playing.value || game.aborted ? undefined : pending}
        onPick={pick}
      />
      <Roster seats={game.seats} position={position} reading={reading} isHere={(player) => live.holds(player)} />
      {game.rematchOf ? <AwaitedPlayers game={game} /> : <Invitations game={game} joinCodes={seats.joinCodes} />}
      <Actions live={live} onHint={hint.ask} />
      <div class="panel">
        <div class="card">
          <SpeedControl stage={stage} />
          <CopyField label="Link to watch" text={absolute(links.game(game.id))} />
          <Facts game={game} struckReason={reading.struckReason} />
        </div>
      </div>
      {!position.winner && !game.aborted && <Toast error={refusal ?? hint.error} />}
      <div role="log" class="unseen">
        {live.commentary.value.map(({ sequence, text }) => (
          <p key={sequence}>{text}</p>
        ))}
      </div>
    </div>
  );
}
