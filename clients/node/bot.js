// A bot that plays one game: against the engine, or in the open seat whose join code it is given.
//
//   npm ci && npm run generate
//   node bot.js http://127.0.0.1:50051 [JOIN_CODE]
import { ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { ErrorReason } from "./gen/chainreaction/v1/error_pb.js";
import { GameStatus, GameView } from "./gen/chainreaction/v1/game_pb.js";
import { GameService } from "./gen/chainreaction/v1/game_service_pb.js";

const [baseUrl, joinCode] = process.argv.slice(2);
if (!baseUrl) {
  console.error("usage: node bot.js http://HOST:PORT [JOIN_CODE]");
  process.exit(2);
}
const games = createClient(GameService, createGrpcTransport({ baseUrl }));
const name = "node bot";

/** @param {unknown} error */
const reasonOf = (error) => ConnectError.from(error).metadata.get("chainreaction-reason");

/**
 * Plays its fullest cell.
 * @param {import("./gen/chainreaction/v1/game_pb.js").Game} game
 */
function choose({ legalMoves, position }) {
  const orbs = position?.orbs ?? [];
  return legalMoves.reduce((best, index) => ((orbs[index] ?? 0) > (orbs[best] ?? 0) ? index : best));
}

async function sitDown() {
  if (joinCode) return await games.joinGame({ joinCode, name });
  const { game, seatTokens } = await games.newGame({ preset: "contest", seats: [{ name }, { level: 1 }] });
  return { game, seatToken: seatTokens[0], player: 1 };
}

async function play() {
  const { game: joined, seatToken: token, player } = await sitDown();
  console.log(`Player ${player} in game ${joined?.id}`);
  const waiting = { gameId: joined?.id, token, waitForTurn: true, view: GameView.MINIMAL };
  let { game } = await games.getGame(waiting);
  while (game && game.status !== GameStatus.FINISHED) {
    try {
      // A wait ends early if the server is stopping, so it may still be somebody else's turn.
      if (game.toMove !== player) ({ game } = await games.getGame(waiting));
      else ({ game } = await games.move({ ...waiting, index: choose(game), ply: game.ply }));
    } catch (error) {
      // The other side may have resigned while this one was thinking.
      if (reasonOf(error) !== ErrorReason[ErrorReason.GAME_OVER]) throw error;
      ({ game } = await games.getGame(waiting));
    }
  }
  console.log(game?.aborted ? "The game was aborted" : `Player ${game?.winner} wins after ${game?.ply} moves`);
}

try {
  await play();
} catch (error) {
  console.error(`${reasonOf(error) ?? "No answer"}: ${ConnectError.from(error).rawMessage}`);
  process.exitCode = 1;
}
