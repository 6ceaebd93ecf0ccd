import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import type { OutReason } from "@proto/game";
import { type TournamentSettingsSchema, TournamentStatus } from "@proto/tournament";
import { StreamTurnsRequestSchema } from "@proto/tournament_service";
import { expect } from "./fixtures";
import type { Server } from "./server";

/** Up to 53 characters. Some differ only in their start, their middle or their end. */
export const LONG_NAMES = [
  "university-of-somewhere-team-alpha-deep-search-net-v1",
  "university-of-somewhere-team-alpha-deep-search-net-v2",
  "university-of-somewhere-team-gamma-deep-search-net-v1",
  "W".repeat(53),
  "清华大学计算机科学与技术系连锁反应人工智能竞赛代表队第一队深度搜索神经网络最终版本",
  "北京大学计算机科学与技术系连锁反应人工智能竞赛代表队第一队深度搜索神经网络最终版本",
  "فريق جامعة القاهرة للذكاء الاصطناعي النسخة الأخيرة 1",
  "فريق جامعة القاهرة للذكاء الاصطناعي النسخة الأخيرة 2",
  "The Quick Brown Fox Jumps Over The Lazy Dog Once More",
  "<b>a/b?c#d%e&f</b>",
  "ada",
  "bo",
];

/** Registers bots, and returns their tokens by name. */
export async function registerBots(server: Server, names: readonly string[]): Promise<Record<string, string>> {
  const tokens: Record<string, string> = {};
  for (const name of names) tokens[name] = (await server.tournaments.registerBot({ name })).token;
  return tokens;
}

/** Has a bot online, though it makes no move, until the function that this returns is called. */
export async function connectBot(server: Server, request: MessageInitShape<typeof StreamTurnsRequestSchema>) {
  // Not through `fetch`: in Node, aborting it may leave the connection open once garbage has been collected.
  const stream = httpRequest(`${server.url}/chainreaction.v1.TournamentService/StreamTurns`, {
    method: "POST",
    headers: { "content-type": "application/grpc-web+proto" },
    agent: false,
  });
  stream.end(encodeEnvelope(0, toBinary(StreamTurnsRequestSchema, create(StreamTurnsRequestSchema, request))));
  const [response] = await once(stream, "response");
  await once(response, "data");
  // The server may be stopped first.
  stream.on("error", () => {});
  return () => void stream.destroy();
}

/** Starts a tournament on a small board, whose games wait for their bots. */
export async function startTournament(server: Server, settings: MessageInitShape<typeof TournamentSettingsSchema>) {
  const defaults = { name: "Friday", board: "3x3", games: 1, absenceMs: 600_000, clock: { initialMs: 600_000 } };
  const { tournament } = await server.tournaments.createTournament({ settings: Object.assign(defaults, settings) });
  const tournamentId = tournament?.id ?? "";
  await server.tournaments.startTournament({ tournamentId });

  const running = async () =>
    (await server.tournaments.listTournamentGames({ tournamentId, pageSize: 500 })).games.filter(
      (game) => game.places.length === 0 && !game.aborted,
    );
  const isFinished = async () =>
    (await server.tournaments.getTournament({ tournamentId })).tournament?.progress?.status ===
    TournamentStatus.FINISHED;
  /** Plays it to its end. In each game, the bot that comes later in `tokens` resigns. */
  const playOut = (tokens: Record<string, string> = {}, reason?: OutReason) => {
    const step = async () => {
      for (const { gameId, bots } of await running()) {
        const token = Object.entries(tokens).findLast(([name]) => bots.includes(name))?.[1];
        if (token) await server.games.resign({ gameId, token, reason });
      }
      return isFinished();
    };
    return expect.poll(step, { intervals: [20] }).toBe(true);
  };
  const gameOf = async (bot: string) => {
    const find = async () => (await running()).find((game) => game.bots.includes(bot))?.gameId;
    await expect.poll(find, { intervals: [20] }).toBeDefined();
    return find();
  };
  return { tournamentId, link: `/#/tournaments/${tournamentId}`, playOut, gameOf };
}
