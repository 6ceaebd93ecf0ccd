// Makes the README's picture: a seeded game, stopped in the middle of a cascade.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import UPNG from "upng-js";
import { expect, test } from "../tests/harness/fixtures";
import { button, hostGame } from "../tests/harness/games";

const PICTURE = fileURLToPath(new URL("../../../docs/picture.png", import.meta.url));
const MIN_PLY = 60;
const MIN_WAVES = 5;
const WAVE_SHOWN = 4;
/** How far into its wave the picture is taken. */
const INSTANT_MS = 105;

/** 256 colours make the file a third of the size. */
function withPalette(png: Buffer): Uint8Array {
  const image = UPNG.decode(new Uint8Array(png).buffer);
  return new Uint8Array(UPNG.encode(UPNG.toRGBA8(image), image.width, image.height, 256));
}

test.use({
  viewport: { width: 1090, height: 568 },
  colorScheme: "dark",
  contextOptions: { reducedMotion: "no-preference" },
});

test("picture", async ({ page, server }) => {
  const seats = [{ name: "Ada" }, { name: "Grace" }, { name: "Alan" }];
  const game = await hostGame(server, { notation: "6x8 players=3", seats });

  const nextMove = async (ply: number) => {
    const position = (await server.games.getGame({ gameId: game.gameId })).game?.notation ?? "";
    const subject = { case: "notation", value: position } as const;
    const { cell } = await server.games.suggestMove({ subject, level: 1, seed: BigInt(ply) });
    const { waveCount } = await server.engine.applyMove({ subject, cell });
    return { play: () => game.move(cell?.row ?? 0, cell?.col ?? 0), isShown: ply >= MIN_PLY && waveCount >= MIN_WAVES };
  };
  let move = await nextMove(0);
  for (let ply = 1; !move.isShown; ply++) {
    await move.play();
    move = await nextMove(ply);
  }

  await page.clock.install({ time: 0 });
  await page.goto(game.link);
  await page.locator(".last").waitFor();
  await page.clock.pauseAt(3_600_000);
  await move.play();
  await expect(button(page, "Skip")).toBeEnabled();
  while (!(await page.getByText(`Wave ${WAVE_SHOWN} of`).isVisible())) await page.clock.runFor(100);
  await page.evaluate((ms) => {
    // The page's clock does not hold CSS animations. Putting the flying orbs back starts theirs again.
    const flights = document.querySelector(".flights");
    flights?.parentElement?.append(flights);
    for (const animation of flights?.getAnimations({ subtree: true }) ?? []) {
      animation.pause();
      animation.currentTime = ms;
    }
  }, INSTANT_MS);
  writeFileSync(PICTURE, withPalette(await page.screenshot()));
});
