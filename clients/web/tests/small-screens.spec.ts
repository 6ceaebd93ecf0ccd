import type { Page } from "@playwright/test";
import { OutReason } from "@proto/game";
import { TournamentFormat } from "@proto/tournament";
import { LONG_NAMES, registerBots, startTournament } from "./harness/bots";
import { expect, test } from "./harness/fixtures";
import { button } from "./harness/games";

/** Of the text in these elements: whatever is cut off, off the screen or tiny, and any number that is broken in two. */
function illegible(page: Page, selector: string): Promise<string[]> {
  return page.locator(selector).evaluateAll((elements) => {
    const isCut = (rect: DOMRect, element: Element | null): boolean => {
      if (!element) return rect.left < 0 || rect.right > innerWidth;
      const { left, right } = element.getBoundingClientRect();
      const confines = element.matches("td, th, .card") || getComputedStyle(element).overflowX !== "visible";
      return (confines && (rect.left < left - 1 || rect.right > right + 1)) || isCut(rect, element.parentElement);
    };
    const faults = elements.length > 0 ? [] : ["nothing is there"];
    for (const element of elements) {
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      for (let node = walker.nextNode(); node?.parentElement; node = walker.nextNode()) {
        const [parent, text, range] = [node.parentElement, node.textContent ?? "", document.createRange()];
        range.selectNode(node);
        const rects = [...range.getClientRects()];
        const isTiny = Number.parseFloat(getComputedStyle(parent).fontSize) < 12;
        const isBroken = /^[\d.,]+$/.test(text) && rects.length > 1;
        if (isBroken || rects.some((rect) => isTiny || isCut(rect, parent))) faults.push(text);
      }
    }
    return faults;
  });
}

test("with twelve long names, every name, score and result is whole at any width", async ({ page, server }) => {
  const tokens = await registerBots(server, LONG_NAMES);
  const bots = LONG_NAMES.map((name) => ({ name }));
  const swiss = await startTournament(server, { format: TournamentFormat.SWISS, bots, rounds: 2, concurrency: 6 });
  const cup = await startTournament(server, { format: TournamentFormat.KNOCKOUT, bots, concurrency: 6 });
  await Promise.all([swiss.playOut(tokens, OutReason.ILLEGAL_MOVE), cup.playOut(tokens)]);

  const games = ".lineup, .named > span, .facts";
  const pages = {
    [swiss.link]: `.standings, ${games}`,
    [cup.link]: ".standings, .match bdi, .match b",
    "/#/ladder": ".standings",
    [`/#/bots/${encodeURIComponent(LONG_NAMES[4] ?? "")}`]: `h1, .chart, ${games}`,
    "/#/": games,
  };
  for (const [link, selector] of Object.entries(pages)) {
    await page.goto(link);
    for (const part of selector.split(", ")) await page.locator(part).first().waitFor();
    for (const width of [320, 390, 1000, 1280]) {
      await page.setViewportSize({ width, height: 700 });
      expect(await illegible(page, selector), `${link} at ${width}`).toEqual([]);
      const apart = await page.locator("tr:has(.points)").evaluateAll((rows) =>
        rows.filter((row) => {
          const [name, score] = ["th", ".points"].map((cell) => row.querySelector(cell)?.getBoundingClientRect());
          return !name || !score || score.top >= name.bottom || score.left < name.right - 1;
        }),
      );
      expect(apart, `${link} at ${width}`).toEqual([]);
    }
  }

  await page.goto(server.report(swiss.tournamentId));
  expect((await page.locator(".plot bdi").allTextContents()).sort()).toEqual([...LONG_NAMES].sort());
  await expect(
    page
      .locator("td:has(bdi)")
      .filter({ hasText: /^فريق.*, / })
      .first(),
  ).toBeAttached();
  const [nameAndPoints, everything] = ["h2:first-of-type + div td:nth-child(-n + 3), .plot", "table, .plot"];
  for (const width of [320, 390, 1000, 1280]) {
    await page.setViewportSize({ width, height: 700 });
    expect(await illegible(page, width < 1000 ? nameAndPoints : everything), `report at ${width}`).toEqual([]);
  }
});

test("a phone's header is one small line, and an error covers none of its buttons", async ({ page, server }) => {
  await page.addInitScript(() => localStorage.setItem("chain-reaction.api-key", '"secret"'));
  await page.route("**/ListBots", (route) => route.abort());
  await page.goto(`${server.url}/#/ladder`);
  await expect(page.getByRole("status")).toHaveText("Reconnecting…");
  for (const width of [320, 390, 640, 820]) {
    await page.setViewportSize({ width, height: 640 });
    for (const control of await page.locator(".masthead .small").all()) {
      await expect(control).toBeInViewport({ ratio: 1 });
    }
    const [key, error] = [await button(page, "API key").boundingBox(), await page.getByRole("alert").boundingBox()];
    const isClear = key && error && (error.y >= key.y + key.height || error.x + error.width <= key.x);
    expect(isClear, `at ${width}`).toBe(true);
    const brand = await page.getByRole("link", { name: "Chain Reaction" }).boundingBox();
    expect(brand?.width).toBeGreaterThanOrEqual(26);
    if (width < 820) await expect(page.getByRole("banner")).toHaveCSS("height", "44px");
  }
});
