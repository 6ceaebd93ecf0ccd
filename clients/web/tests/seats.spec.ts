import { SeatKind } from "@proto/game";
import { expect, test } from "./harness/fixtures";
import { acceptInvitation, button, confirm, heading, hostGame, play, resign, seat } from "./harness/games";
import { openAsHost } from "./harness/seated";

const OPEN = { kind: SeatKind.OPEN };

test("in hot seat, Resign names its player, asks who in a cascade, and lapses", async ({ page, server }) => {
  const seats = ["Ada", "Bo", "Cy", "Di"].map((name) => ({ name }));
  await page.clock.install({ time: 0 });
  const game = await openAsHost(page, server, { notation: "3x5 1A2A2A2A./...../1B.1C.1D players=4 turn=A", seats });
  await page.getByLabel("Slow").check();
  await page.clock.pauseAt(3_600_000);
  const dialog = page.getByRole("dialog");

  await play(page, 0, 0);
  await expect(button(page, "Skip")).toBeEnabled();
  await resign(page);
  await expect(dialog.getByRole("radio", { checked: true })).toHaveCount(0);
  await dialog.getByRole("radio", { name: "Cy" }).check();
  await expect(dialog).toContainText("This takes Cy out");
  await confirm(page, "Resign");
  await expect(seat(page, "Cy")).toContainText("resigned");
  await expect(page.locator(".banner")).toHaveText("Bo to moveCy resigned");
  await expect(page.getByRole("log")).toContainText("Cy resigned.");

  await button(page, "Resign").click();
  await expect(dialog).toContainText("This takes Bo out");
  await game.resign(2);
  await expect(dialog).toHaveCount(0);
  await button(page, "Resign").click();
  await expect(dialog).toContainText("This takes Di out");
  await server.games.abortGame({ gameId: game.gameId, token: game.hostToken });
  await expect(dialog).toHaveCount(0);
});

test("a watching tab takes up a seat, and a guest who leaves frees it", async ({ page, guest, server }) => {
  const game = await openAsHost(page, server, { notation: "3x3 players=3", seats: [{ name: "Ada" }, OPEN, OPEN] });
  const invitation = page.getByLabel("Invitation link for Blue");
  const link = await invitation.inputValue();
  const watching = await guest.context().newPage();
  await watching.goto(server.url + game.link);
  await expect(heading(watching)).toHaveText("Waiting for 2 players");

  await acceptInvitation(guest, link, "Bo");
  await expect(seat(watching, "Bo")).toContainText("Playing here");
  await button(page, "Call off this game").click();
  await expect(page.getByRole("dialog")).toContainText("Bo has joined.");

  await button(watching, "Leave this game").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(invitation).toHaveValue(link);
  await expect(page.getByRole("log")).toContainText("The seat of Blue is free again.");
  await expect(button(guest, "Leave this game")).toHaveCount(0);
  await acceptInvitation(guest, link, "Cy");
  await expect(seat(page, "Cy")).toBeVisible();
});

test("a rematch on offer says who has yet to accept, and that it was declined", async ({ page, server }) => {
  const game = await hostGame(server, { notation: "2x2", seats: [{ name: "Ada" }, OPEN] });
  const { seatToken } = await server.games.joinGame({ joinCode: game.joinCodes[1], name: "Bo" });
  await game.resign(1);
  const offer = await server.games.offerRematch({ gameId: game.gameId, token: game.hostToken });
  await page.goto(`/#/games/${offer.game?.id}`);
  await expect(page.getByText("Bo has yet to accept")).toBeVisible();
  await server.games.declineRematch({ gameId: game.gameId, token: seatToken });
  await page.getByRole("link", { name: "Back to the last game" }).click();
  await expect(heading(page)).toHaveText("Bo wins");
});

test("a slow cascade gives way to the clock of whoever is next", async ({ page, server }) => {
  const notation = `2x16 1A${"2A".repeat(14)}./${".".repeat(15)}1B turn=A`;
  await page.clock.install({ time: 0 });
  const game = await openAsHost(page, server, { notation, clock: { moveMs: 60_000 } });
  await page.getByLabel("Slow").check();
  await page.clock.pauseAt(3_600_000);
  await game.move(0, 0);
  await expect(button(page, "Skip")).toBeEnabled();
  await page.clock.runFor(3500);
  await expect(button(page, "Skip")).toBeDisabled();
  await expect(heading(page)).toHaveText("Blue to move");
});
