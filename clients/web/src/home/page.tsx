import { startGame } from "../game/start";
import { engineLevel, playerName } from "../preferences";
import { links } from "../routes";
import { LevelSelect } from "../setup/level-select";
import { Problem } from "../ui/problem";
import { useAction, useTitle } from "../ui/tasks";
import { Browse } from "./browse";
import { Demo } from "./demo";

export function HomePage() {
  useTitle("");
  const starting = useAction();
  const playEngine = () => {
    const seats = [{ name: playerName.value.trim() }, { level: Number(engineLevel.value) }];
    void starting.run((signal) => startGame({ seats }, signal));
  };
  return (
    <>
      <section class="hero">
        <div class="stack">
          <h1>
            One orb can <em>turn the whole board.</em>
          </h1>
          <p>
            Take turns to drop an orb on an empty cell or one of your own. When a cell has an orb for each of its
            neighbours, it bursts and captures them, and they may burst too. The last player left wins.
          </p>
          <div class="actions">
            <button type="button" class="primary" aria-disabled={starting.busy} onClick={playEngine}>
              Play the engine
            </button>
            <LevelSelect
              label="Engine level"
              level={Number(engineLevel.value)}
              onChange={(level) => {
                engineLevel.value = String(level);
              }}
            />
          </div>
          <p>
            Or <a href={links.invite}>invite a friend</a>, <a href={links.enterCode}>enter a join code</a>, or{" "}
            <a href={links.newGame}>set up any game</a>: hexagons, holes, clocks, up to 16 players.
          </p>
          <Problem error={starting.error} />
        </div>
        <Demo />
      </section>
      <Browse />
    </>
  );
}
