import type { Page } from "@playwright/test";
import { expect } from "./fixtures";

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** Hurries the page's refreshes until `check` passes. The page's clock must be installed. */
export async function afterRefresh(page: Page, check: (soon: typeof expect) => Promise<unknown>): Promise<void> {
  await expect(async () => {
    await page.clock.fastForward(4000);
    await check(expect.configure({ timeout: 300 }));
  }).toPass({ intervals: [0], timeout: 40_000 });
}
