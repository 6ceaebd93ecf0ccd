import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // These only bound a failure. No test depends on the machine's speed.
  timeout: 180_000,
  expect: { timeout: 40_000 },
  use: {
    actionTimeout: 40_000,
    viewport: { width: 1200, height: 800 },
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM_BIN ?? "/usr/bin/chromium",
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "picture", testDir: "scripts", testMatch: "picture.ts" },
    { name: "bench", testDir: "scripts", testMatch: "bench.ts" },
  ],
});
