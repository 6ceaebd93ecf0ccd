// Measures the main thread's CPU time for a round on the largest board: a person's move and the engine's reply.
import type { CDPSession, Page } from "@playwright/test";
import { expect, test } from "../tests/harness/fixtures";
import { button } from "../tests/harness/games";
import { openAsHost } from "../tests/harness/seated";

const SIDE = 64;
const ROUNDS = 7;
/** Long enough for the transitions that follow a move, which are a part of its cost. */
const SETTLE_MS = 1000;
const METRICS = {
  total: "TaskDuration",
  style: "RecalcStyleDuration",
  layout: "LayoutDuration",
  script: "ScriptDuration",
};

/** Each round is played at the next of these. */
const moveOf = (round: number) => ({ row: 3, col: 2 + 2 * round });

/** Nine cells in ten are owned, in patches. If `bursts`, each round's move sets off a cascade of three waves. */
function latePosition(bursts: boolean): string {
  const square = (row: number, col: number) => {
    if (row < 8) return col % 2 === 0 && col > 0 && row >= 3 && row <= 5 && bursts ? "3A" : ".";
    const isEdge = row === SIDE - 1 || col === 0 || col === SIDE - 1;
    return `${isEdge ? 1 : 1 + ((row + col) % 3)}${((row >> 2) + (col >> 2)) % 2 ? "A" : "B"}`;
  };
  const rows = Array.from({ length: SIDE }, (_, row) => Array.from({ length: SIDE }, (_, col) => square(row, col)));
  return `${SIDE}x${SIDE} ${rows.map((row) => row.join("")).join("/")} turn=A`;
}

const POSITIONS = { early: `${SIDE}x${SIDE}`, late: latePosition(false), "late, with cascades": latePosition(true) };

async function cpuTimes(session: CDPSession): Promise<number[]> {
  const { metrics } = await session.send("Performance.getMetrics");
  return Object.values(METRICS).map((name) => 1000 * (metrics.find((metric) => metric.name === name)?.value ?? 0));
}

/** Playwright's locators would search thousands of cells on the thread that is being measured. */
async function playRound(page: Page, round: number, centre: { x: number; y: number }): Promise<void> {
  await page.mouse.click(centre.x, centre.y);
  const isOver = (move: string) =>
    document.querySelector(".banner")?.textContent?.includes(move) && document.querySelector(".legal");
  await page.waitForFunction(isOver, `Move ${2 * round + 3}`, { polling: 250 });
  await page.waitForTimeout(SETTLE_MS);
}

test.use({ viewport: { width: 1280, height: 800 }, contextOptions: { reducedMotion: "no-preference" } });

for (const [stage, notation] of Object.entries(POSITIONS)) {
  for (const zoomed of [false, true]) {
    const name = `${stage}, ${zoomed ? "zoomed" : "whole board"}`;
    test(name, async ({ page, server }) => {
      const { gameId } = await openAsHost(page, server, { notation, seats: [{}, { level: 1 }] });
      await page.locator(".legal").first().waitFor();
      if (zoomed) await button(page, "Zoom in").click();
      const session = await page.context().newCDPSession(page);
      await session.send("Performance.enable", { timeDomain: "threadTicks" });

      const rounds: number[][] = [];
      for (let round = 0; round < ROUNDS; round++) {
        const { row, col } = moveOf(round);
        const centre = await page.evaluate(
          (index) => {
            const squares = [...document.querySelectorAll(".square")];
            // The engine may have taken the cell.
            const square = squares.slice(index).find((square) => square.classList.contains("legal"));
            square?.scrollIntoView({ block: "center", inline: "center" });
            const { x, y, width, height } = square?.getBoundingClientRect() ?? new DOMRect();
            return { x: x + width / 2, y: y + height / 2 };
          },
          row * SIDE + col,
        );
        await page.waitForTimeout(SETTLE_MS);
        const before = await cpuTimes(session);
        await playRound(page, round, centre);
        rounds.push((await cpuTimes(session)).map((ms, metric) => ms - (before[metric] ?? 0)));
      }
      expect((await server.games.getGame({ gameId })).game?.ply).toBe(2 * ROUNDS);

      const totals = rounds.sort(([one = 0], [other = 0]) => one - other).map(([total = 0]) => Math.round(total));
      const median = Object.keys(METRICS).map(
        (label, metric) => `${label} ${rounds[ROUNDS >> 1]?.[metric]?.toFixed(0)}`,
      );
      console.log(`${name}: ms in the median round: ${median.join(", ")}; range ${totals[0]} to ${totals.at(-1)}`);
    });
  }
}
