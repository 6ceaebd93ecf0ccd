import { expect, test } from "./harness/fixtures";
import { button, expectCell, gameIdOf, heading, play, startHotSeat } from "./harness/games";

const REASON = "<b>power</b> cut";

test("an aborted game has a reason and no winner: live, later and in lists", async ({ page, server }) => {
  await startHotSeat(page);
  await play(page, 0, 0);
  await expect(heading(page)).toHaveText("Bo to move");
  await server.games.abortGame({ gameId: gameIdOf(page), reason: REASON });
  const banner = `Game abortedNo winner after 1 move: ${REASON}`;
  await expect(page.locator(".banner")).toHaveText(banner);
  await expect(button(page, "Resign")).toHaveCount(0);
  await expect(page.locator(".legal, [aria-current=true]")).toHaveCount(0);

  await page.getByRole("link", { name: "Chain Reaction" }).click();
  const row = (list: string) => page.getByRole("region", { name: list }).getByRole("link");
  await expect(row("Your games")).toContainText("Aborted");
  await row("Finished games").filter({ hasText: REASON }).click();
  await expect(page.locator(".banner")).toHaveText(banner);
  await expectCell(page, 0, 0, "1 orb, Ada, about to burst, last move");
  await page.getByRole("link", { name: "Review the game" }).click();
  await expect(page.getByText(`This game was aborted: ${REASON}`)).toBeVisible();
});

test("a tournament's page follows corrections, after its end too", async ({ page, server }) => {
  await server.tournaments.registerBot({ name: "cy" });
  const bots = [{ name: "ada", level: 1 }, { name: "bo", level: 1 }, { name: "cy" }];
  const { tournament } = await server.tournaments.createTournament({
    settings: { name: "Friday", board: "3x3", bots, games: 1, absenceMs: 600_000, clock: { initialMs: 600_000 } },
  });
  const tournamentId = tournament?.id;
  await server.tournaments.startTournament({ tournamentId });
  await page.goto(`/#/tournaments/${tournamentId}`);
  await expect(page.getByText("1 of 3 games")).toBeVisible();
  await server.tournaments.withdrawBot({ tournamentId, bot: "cy" });
  await expect(heading(page)).toHaveText("Friday Finished");
  await expect(page.getByRole("rowheader", { name: "cy" })).toContainText("Withdrawn");

  await server.tournaments.withdrawBot({ tournamentId, bot: "bo", disqualify: true, reason: REASON });
  await expect(page.getByRole("rowheader", { name: "bo" })).toContainText("Disqualified");
  const section = (name: string) => page.getByRole("region", { name });
  const corrections = ["cy was withdrawn", `bo was disqualified: ${REASON}`];
  await expect(section("Corrections").getByRole("listitem")).toContainText(corrections);
  await section("Games").getByRole("link", { name: "Struck" }).filter({ hasText: REASON }).click();
  await expect(page.getByText(`This result was struck, and counts for nobody: ${REASON}`)).toBeVisible();
});
