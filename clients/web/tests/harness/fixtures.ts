import { fileURLToPath } from "node:url";
import { type BrowserContext, test as base, expect, type Page } from "@playwright/test";
import { Server } from "./server";

const FILES: Record<string, string> = {
  "/": "index.html",
  "/app.js": "app.js",
  "/app.css": "app.css",
  "/icon.svg": "icon.svg",
};

/** Puts dist/ in place of the files that the server embeds, under the server's own headers. */
async function serveLocalDist(context: BrowserContext): Promise<void> {
  await context.route(
    (url) => url.pathname in FILES,
    async (route) => {
      const file = FILES[new URL(route.request().url()).pathname];
      const path = fileURLToPath(new URL(`../../dist/${file}`, import.meta.url));
      const policy = (await route.fetch()).headers()["content-security-policy"] ?? "";
      await route.fulfill({ path, headers: { "content-security-policy": policy } });
    },
  );
}

/**
 * Playwright moves the mouse before each click. This makes that end the gesture, so that the page never takes two
 * clicks for a double click, whatever the layout and the machine's speed.
 */
function partClicks(): void {
  addEventListener("pointermove", () => dispatchEvent(new Event("pointercancel")), { capture: true });
}

/** Collects uncaught errors and breaches of the content security policy, either of which fails any test. */
async function prepare(context: BrowserContext, faults: string[]): Promise<void> {
  if (process.env.LOCAL_DIST) await serveLocalDist(context);
  await context.addInitScript(partClicks);
  context.on("weberror", (fault) => faults.push(String(fault.error().stack)));
  context.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
}

type Fixtures = {
  server: Server;
  faults: string[];
  /** A second browser, which shares no storage with `page`. */
  guest: Page;
};

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  server: async ({}, use) => {
    const server = new Server();
    await server.start();
    await use(server);
    await server.remove();
  },
  // biome-ignore lint/correctness/noEmptyPattern: likewise
  faults: async ({}, use) => {
    const faults: string[] = [];
    await use(faults);
    expect(faults).toEqual([]);
  },
  baseURL: ({ server }, use) => use(server.url),
  context: async ({ context, faults }, use) => {
    await prepare(context, faults);
    await use(context);
    await context.unrouteAll({ behavior: "ignoreErrors" });
  },
  guest: async ({ browser, faults }, use) => {
    const context = await browser.newContext();
    await prepare(context, faults);
    await use(await context.newPage());
    await context.unrouteAll({ behavior: "ignoreErrors" });
    await context.close();
  },
});

export { expect };
