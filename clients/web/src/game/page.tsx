import { GameStatus } from "@proto/game";
import type { SuggestMoveResponse } from "@proto/game_service";
import { useEffect, useState } from "preact/hooks";
import { games } from "../api/clients";
import { present } from "../api/present";
import { call } from "../api/retry";
import { Board } from "../board/board";
import { SpeedControl } from "../board/speed-control";
import { absolute, links } from "../routes";
import { CopyField } from "../ui/copy-field";
import { Orb } from "../ui/player";
import { Placeholder, Toast } from "../ui/problem";
import { Reason } from "../ui/reason";
import { useShortcuts } from "../ui/shortcuts";
import { useAction, useLoad, useTitle } from "../ui/tasks";
import { cellName, counted, departure, namesOf, percent } from "../words";
import { Actions } from "./actions";
import { Facts } from "./facts";
import { headline } from "./headline";
import { Invitations } from "./invitations";
import { LiveGame } from "./live";
import { Roster } from "./roster";

export function GamePage({ gameId }: { gameId: string }) {
  const { value: live, error, retry } = useLoad((signal) => LiveGame.open(gameId, signal), [gameId]);
  const failure = error ?? live?.failure.value;
  return live && !failure ? <Table live={live} /> : <Placeholder error={failure} retry={retry} />;
}

function Table({ live }: { live: LiveGame }) {
  const { stage, seats } = live;
  const reading = live.reading.value;
  const { game } = reading;
  const frame = stage.frame.value;
  const { position, burst } = frame;
  const names = namesOf(game.seats);
  const seated = seats.tokens.some(Boolean);
  const upToDate = !stage.playing.value && frame.ply >= (game.ply ?? 0);
  const myTurn = upToDate && game.status === GameStatus.RUNNING && live.holds(position.toMove);
  // The tab's title does not wait for the animation: it is for somebody who is looking elsewhere.
  useTitle(headline(game, present(game.position), seats.tokens));

  const moving = useAction();
  const pick = (index: number) => {
    if (stage.playing.value) stage.skip();
    else if (myTurn && stage.layout.masses[index]) void moving.run(() => live.move(index));
  };

  const hinting = useAction();
  const [suggestion, setSuggestion] = useState<SuggestMoveResponse>();
  const hint =
    myTurn && suggestion?.ply === frame.ply && suggestion.player === position.toMove ? suggestion : undefined;
  const askForHint = () =>
    hinting.run(async (signal) => {
      setSuggestion(await call(games.suggestMove, { subject: { case: "gameId", value: game.id } }, { signal }));
    });
  useShortcuts(myTurn ? { h: askForHint, H: askForHint } : {});

  useEffect(() => {
    moving.dismiss();
    hinting.dismiss();
  }, [frame.ply, position.out.length]);

  const detail = () => {
    const lastOut = position.out.at(-1);
    if (burst) return `Wave ${burst.number.toLocaleString("en")} of ${burst.of.toLocaleString("en")}`;
    if (game.aborted) {
      return (
        <>
          No winner after {counted(game.ply ?? 0, "move")}
          <Reason text={game.abortReason} />
        </>
      );
    }
    if (position.winner && lastOut) {
      return `${names[lastOut - 1]} ${departure(game.seats[lastOut - 1]?.outReason)} after ${counted(frame.ply, "move")}`;
    }
    if (game.status === GameStatus.WAITING) return "Play begins once every seat is taken";
    if (hinting.busy) return "Looking for a good move…";
    if (hint) return `Try ${cellName(hint.cell)}: ${percent(hint.lines[0]?.winProbability)} to win`;
    if (myTurn && frame.ply < names.length) return "Drop an orb on any empty cell";
    return `Move ${frame.ply + 1}${seated ? "" : " · you are watching"}`;
  };

  const featured = position.winner || position.toMove;
  return (
    <div
      class={`table p${featured} ${position.winner ? "over" : ""} ${game.aborted ? "aborted" : ""}`}
      style={stage.layout.proportions}
    >
      <header class="banner">
        {!game.aborted && <Orb player={featured} />}
        <div>
          <h1 aria-live={seated && !burst ? "polite" : "off"}>
            {burst && burst.of > 1 ? "Chain reaction!" : headline(game, position, seats.tokens)}
          </h1>
          <p aria-live={hint ? "polite" : "off"}>{detail()}</p>
        </div>
      </header>
      <Board
        layout={stage.layout}
        label="Board"
        frame={frame}
        names={names}
        legal={myTurn && !moving.busy && game.ply === frame.ply ? game.legalMoves : undefined}
        hint={stage.layout.indexOf(hint?.cell)}
        onPick={pick}
      />
      <Roster seats={game.seats} position={position} reading={reading} isHere={(player) => live.holds(player)} />
      <Invitations game={game} joinCodes={seats.joinCodes} />
      <div class="panel">
        <Actions live={live} onHint={myTurn ? askForHint : undefined} />
        <div class="card">
          <SpeedControl stage={stage} />
          <CopyField label="Link to watch" text={absolute(links.game(game.id))} />
          <Facts game={game} struckReason={reading.struckReason} />
        </div>
      </div>
      {!position.winner && !game.aborted && <Toast error={moving.error ?? hinting.error} />}
      <div role="log" class="unseen">
        {live.commentary.value.map(({ sequence, text }) => (
          <p key={sequence}>{text}</p>
        ))}
      </div>
    </div>
  );
}
