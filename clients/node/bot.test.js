// Plays the bot against the real server, which CHAIN_REACTION_BIN names.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { SeatKind } from "./gen/chainreaction/v1/game_pb.js";
import { GameService } from "./gen/chainreaction/v1/game_service_pb.js";

assert(process.env.CHAIN_REACTION_BIN, "run `tests/run node`, or set CHAIN_REACTION_BIN to the server");
// npm changes folder, and keeps the one that it was started in as INIT_CWD.
const binary = resolve(process.env.INIT_CWD ?? ".", process.env.CHAIN_REACTION_BIN);
const server = spawn(binary, ["serve", "--listen=127.0.0.1:0", "--db=memory"], {
  env: { RUST_LOG: "error" },
  stdio: ["ignore", "pipe", "inherit"],
});
after(() => server.kill());
const [listening] = await once(createInterface({ input: server.stdout }), "line");
const baseUrl = listening.replace("listening on ", "http://");
const games = createClient(GameService, createGrpcTransport({ baseUrl }));

/** @param {string[]} args */
async function bot(...args) {
  const path = fileURLToPath(new URL("bot.js", import.meta.url));
  return (await promisify(execFile)(process.execPath, [path, baseUrl, ...args], { timeout: 120_000 })).stdout;
}

/** @param {string} printed */
async function assertPlayedToTheEnd(printed) {
  const { game } = await games.getGame({ gameId: printed.match(/in game (\S+)/)?.[1] });
  assert(game?.position?.winner, printed);
  assert(printed.endsWith(`Player ${game.position.winner} wins after ${game.ply} moves\n`), printed);
}

test("it plays a whole game against the engine", async () => {
  await assertPlayedToTheEnd(await bot());
});

test("two of them play each other", async () => {
  const open = { kind: SeatKind.OPEN };
  const { joinCodes } = await games.newGame({ notation: "3x3", seats: [open, open] });
  const printed = await Promise.all(joinCodes.map((code) => bot(code)));
  assert.equal(printed.length, 2);
  for (const one of printed) await assertPlayedToTheEnd(one);
});

test("it reports the reason for a refusal", async () => {
  const { joinCodes } = await games.newGame({ seats: [{ kind: SeatKind.OPEN }, {}] });
  await games.joinGame({ joinCode: joinCodes[0] });
  await assert.rejects(bot(joinCodes[0] ?? ""), { code: 1, stderr: /^SEAT_TAKEN: / });
});
