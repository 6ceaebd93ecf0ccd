import { SeatKind } from "@proto/game";
import { expect, test } from "./harness/fixtures";
import {
  acceptInvitation,
  button,
  cell,
  enterKey,
  expectCell,
  gameIdOf,
  heading,
  hostGame,
  play,
  seat,
  setUpGame,
  startHotSeat,
} from "./harness/games";

const OPEN_GAME = { seats: [{ name: "Ada" }, { kind: SeatKind.OPEN }] };

test("two browsers finish a game through an invitation link", async ({ page, guest }) => {
  await setUpGame(page, [2, 2], "Invite by link");
  await button(page, "Start the game").click();
  await expect(heading(page)).toHaveText("Waiting for 1 player");
  const link = await page.getByLabel("Invitation link").inputValue();
  const code = await page.getByLabel("Join code").inputValue();
  expect(new URL(link).hash).toContain(`#/join/${code}`);

  await acceptInvitation(guest, link, "Bo");
  await expect(heading(guest)).toHaveText("Ada to move");
  expect(guest.url()).toBe(page.url());
  await expect(page.getByLabel("Invitation link")).toHaveCount(0);

  await play(page, 0, 0);
  await play(guest, 1, 1);
  await play(page, 0, 0);
  await play(guest, 1, 1);
  await expect(heading(guest)).toHaveText("You win!");
  await expect(heading(page)).toHaveText("Bo wins");
  await expect(seat(page, "Ada")).toContainText("lost every cell");
});

test("an invitation leads its first taker back to the seat, and nobody else", async ({ page, guest, server }) => {
  const game = await hostGame(server, OPEN_GAME);
  const link = `${server.url}/#/join/${game.joinCodes[1]}`;
  await acceptInvitation(page, link, "Bo");
  await expect(heading(page)).toHaveText("Ada to move");
  await game.move(0, 0);
  await page.goto(link);
  await expect(heading(page)).toHaveText("Your turn");

  await guest.goto(link);
  await expect(guest.getByRole("alert")).toHaveText("Somebody has already taken this seat.");
});

test("a join code can be typed", async ({ page, server }) => {
  const game = await hostGame(server, OPEN_GAME);
  await page.goto("/");
  await page.getByRole("link", { name: "enter a join code" }).click();
  await page.getByLabel("Join code").fill("AAAA-AAAA-AAAA-AAAA");
  await expect(page.getByRole("alert")).toContainText("No seat has this join code");
  await page.getByLabel("Join code").fill(game.joinCodes[1]?.toLowerCase() ?? "");
  await button(page, "Take the seat").click();
  await expect(seat(page, "Blue")).toContainText("Playing here");
});

test("a watch link shows the game live, and gives no right to move", async ({ page, guest }) => {
  await startHotSeat(page);
  const link = await page.getByLabel("Link to watch").inputValue();
  expect(new URL(link).hash).toBe(`#/games/${gameIdOf(page)}`);
  const calls: string[] = [];
  guest.on("request", (request) => calls.push(request.url().split("/").at(-1) ?? ""));
  await guest.goto(link);
  await expect(guest.getByText("you are watching")).toBeVisible();
  await cell(guest, 0, 0).click();
  await guest.keyboard.press("Enter");

  await play(page, 1, 1);
  await expectCell(guest, 1, 1, "1 orb, Ada");
  await expectCell(guest, 0, 0, "empty");
  await expect(button(guest, "Resign")).toHaveCount(0);
  expect(calls).toContain("StreamEvents");
  expect(calls).not.toContain("Move");
});

test("calling off a game tells whoever is watching", async ({ page, guest }) => {
  await setUpGame(page, [3, 3], "Invite by link");
  await button(page, "Start the game").click();
  await guest.goto(await page.getByLabel("Link to watch").inputValue());
  await expect(heading(guest)).toHaveText("Waiting for 1 player");
  await button(page, "Call off this game").click();
  await expect(guest.getByRole("alert")).toContainText("There is no such game");
  await expect(guest).toHaveTitle("Chain Reaction");
  await expect(page.getByRole("region", { name: "Your games" })).toContainText("appear here");
});

test("markup in names stays text", async ({ page, server }) => {
  const name = `<u id="x">u</u><img src=x onerror=alert(1)>&amp;`;
  const game = await hostGame(server, { notation: "2x2", seats: [{ name }, { name: "Bo" }] });
  await game.resign(2);
  const { tournament } = await server.tournaments.createTournament({
    settings: {
      name,
      bots: [
        { name, level: 1 },
        { name: "other", level: 1 },
      ],
    },
  });
  for (const link of ["/", game.link, `${game.link}/review`, `/#/tournaments/${tournament?.id}`]) {
    await page.goto("about:blank");
    await page.goto(link);
    await expect(page.getByText(name, { exact: true }).first()).toBeVisible();
    await expect(page.locator("main u, main img")).toHaveCount(0);
  }
});

test("it asks for an API key, refuses a wrong one, and asks again for a higher role", async ({ page, server }) => {
  const [watchKey, playKey] = [server.addKey("watch"), server.addKey("play")];
  await server.start("--keys", server.keysFile);
  const dialog = page.getByRole("dialog");
  const answer = async (question: string, key: string) => {
    await expect(dialog).toContainText(question);
    await enterKey(page, key);
  };
  await page.goto("/");
  await answer("needs an API key", "wrong");
  await answer("does not know this API key", watchKey);
  await expect(page.getByText("Nobody is playing right now.")).toBeVisible();

  await button(page, "Play the engine").click();
  await answer("does not allow that", playKey);
  await expect(heading(page)).toHaveText("Your turn");
  await page.reload();
  await play(page, 4, 2);
  await expectCell(page, 4, 2, "1 orb, Red");
});

test("a key that is entered or forgotten counts at once, in every tab", async ({ page, context, server }) => {
  const key = server.addKey("play");
  await server.start("--keys", server.keysFile);
  await page.goto("/#/new");
  await expect(page.locator(".setup .problem")).toContainText("needs an API key");
  await enterKey(page, key);
  await expect(page.locator(".setup .problem")).toHaveCount(0);

  const other = await context.newPage();
  await other.goto("/#/join");
  await button(other, "API key").click();
  await button(other, "Forget my key").click();
  await expect(button(page, "API key")).toHaveCount(0);
});

test("an invitation tells its sender that it is theirs, and can be pasted as a code", async ({ page, guest }) => {
  await setUpGame(page, [3, 3], "Invite by link");
  await button(page, "Start the game").click();
  const link = await page.getByLabel("Invitation link").inputValue();
  await page.goto(link);
  await expect(page.getByText("This is your own invitation")).toBeVisible();
  await page.getByRole("link", { name: "Back to your game" }).click();

  await guest.goto(new URL("#/join", link).href);
  await guest.getByLabel("Join code").fill(link);
  await button(guest, "Take the seat").click();
  await expect(heading(page)).toHaveText("Your turn");
});

test("two tabs of one browser share its seats", async ({ page, context }) => {
  await startHotSeat(page);
  const other = await context.newPage();
  await other.goto(page.url());
  await play(other, 0, 0);
  await expectCell(page, 0, 0, "1 orb, Ada");
  await play(page, 2, 2);
  await expectCell(other, 2, 2, "1 orb, Bo");
});

test("an invitation says what the clock is before it starts", async ({ page, server }) => {
  const seats = [{}, { kind: SeatKind.OPEN }];
  const { gameId, joinCodes } = await hostGame(server, { seats, clock: { initialMs: 180_000, incrementMs: 2000 } });
  await page.goto(`/#/join/${joinCodes[1]}?game=${gameId}`);
  await expect(page.getByText("3:00 each, plus 2 s a move")).toBeVisible();
});
