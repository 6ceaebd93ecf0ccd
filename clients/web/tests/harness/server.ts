import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { DescService } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { EngineService } from "@proto/engine_service";
import { GameService } from "@proto/game_service";
import { TournamentService } from "@proto/tournament_service";

const DEBUG_BUILD = fileURLToPath(new URL("../../../../target/debug/chain-reaction", import.meta.url));
// npm changes folder, and keeps the one that it was started in as INIT_CWD.
const BINARY = resolve(process.env.INIT_CWD ?? ".", process.env.CHAIN_REACTION_BIN ?? DEBUG_BUILD);

/** The developer's own settings must not reach the server under test. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("CHAIN_REACTION_")));

/** The real server on a loopback port, with a database that outlasts `kill`. */
export class Server {
  private readonly folder = mkdtempSync(join(tmpdir(), "chain-reaction-web-"));
  readonly keysFile = join(this.folder, "keys.txt");
  private address = "127.0.0.1:0";
  private child: ChildProcess | undefined;

  get url(): string {
    return `http://${this.address}`;
  }

  get games() {
    return this.client(GameService);
  }

  get engine() {
    return this.client(EngineService);
  }

  get tournaments() {
    return this.client(TournamentService);
  }

  private client<Service extends DescService>(service: Service) {
    return createClient(service, createGrpcWebTransport({ baseUrl: this.url }));
  }

  /** Starts it, on the same port as before if it has run already. */
  async start(...flags: string[]): Promise<void> {
    await this.kill();
    const args = ["serve", "--listen", this.address, "--db", join(this.folder, "games.db"), ...flags];
    const child = spawn(BINARY, args, { env: { ...env, RUST_LOG: "error" }, stdio: ["ignore", "pipe", "inherit"] });
    await once(child, "spawn");
    this.child = child;
    for await (const line of createInterface({ input: child.stdout })) {
      this.address = line.replace("listening on ", "");
      return;
    }
    throw new Error("the server stopped before it listened");
  }

  async kill(): Promise<void> {
    if (this.child?.kill("SIGKILL")) await once(this.child, "exit");
    this.child = undefined;
  }

  /** Adds a key to `keysFile`, and returns it. */
  addKey(role: "watch" | "play"): string {
    const args = ["keys", "add", role, "--role", role, "--keys", this.keysFile];
    return execFileSync(BINARY, args, { env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Writes a tournament's HTML report, and returns its address. */
  report(tournamentId: string): string {
    const file = join(this.folder, `${tournamentId}.html`);
    execFileSync(BINARY, ["tournament", "report", tournamentId, "--server", this.address, "--html", file], { env });
    return pathToFileURL(file).href;
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }
}
