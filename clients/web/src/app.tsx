import { useEffect, useRef } from "preact/hooks";
import { apiKey, askForKey, keyQuestion } from "./api/key";
import { stallCause, stalledCalls } from "./api/retry";
import { JoinPage } from "./game/join-page";
import { GamePage } from "./game/page";
import { restoreScroll, visit } from "./history";
import { HomePage } from "./home/page";
import { BotPage } from "./ladder/bot-page";
import { ChallengePage } from "./ladder/challenge-page";
import { LadderPage } from "./ladder/page";
import { theme } from "./preferences";
import { ReviewPage } from "./review/page";
import { links, parseFragment } from "./routes";
import { SetupPage } from "./setup/page";
import { storageFailed } from "./storage";
import { TournamentPage } from "./tournament/page";
import { KeyDialog } from "./ui/key-dialog";
import { Placeholder, Toast } from "./ui/problem";

function Page({ address }: { address: string }) {
  const { path, query } = parseFragment(address);
  const [section, id, view] = path;
  if (!section) return <HomePage />;
  if (section === "new") return <SetupPage inviting={query.has("invite")} />;
  if (section === "games" && id) return view === "review" ? <ReviewPage gameId={id} /> : <GamePage gameId={id} />;
  if (section === "join") return <JoinPage invitedCode={id} />;
  if (section === "tournaments" && id) return <TournamentPage tournamentId={id} />;
  if (section === "ladder") return <LadderPage />;
  if (section === "bots" && id) return view === "challenge" ? <ChallengePage name={id} /> : <BotPage name={id} />;
  return <Placeholder error="There is no page at this address" />;
}

function switchTheme(): void {
  const dark = theme.value ? theme.value === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  theme.value = dark ? "light" : "dark";
}

function Masthead() {
  const stalled = stalledCalls.value > 0;
  return (
    <header class="masthead">
      <a class="brand" href={links.home}>
        <img src="icon.svg" alt="" width="26" height="26" />
        <span>Chain Reaction</span>
      </a>
      <span role="status" class={`connection ${stalled ? "stalled" : ""}`}>
        <span>{stalled ? "Reconnecting…" : "Connected"}</span>
      </span>
      {apiKey.value && (
        <button type="button" class="small key" onClick={() => askForKey("Enter another key to replace yours.")}>
          API key
        </button>
      )}
      <button type="button" class="small theme" aria-label="Switch between light and dark" onClick={switchTheme} />
      <a class="button small" href={links.ladder}>
        Ladder
      </a>
      <a class="button small" href={links.newGame}>
        <span>
          New<span class="optional"> game</span>
        </span>
      </a>
    </header>
  );
}

export function App() {
  const { number, address, scroll } = visit.value;
  const chosenTheme = theme.value;
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.documentElement.dataset.theme = chosenTheme;
  }, [chosenTheme]);
  // As after loading a page, the keyboard and a screen reader start from its top.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    return restoreScroll(scroll);
  }, [number]);

  return (
    <>
      <Masthead />
      <main ref={main} tabIndex={-1}>
        {storageFailed.value && (
          <p class="problem" role="alert">
            This browser is not saving anything, so you lose your seats if you reload or close the page.
          </p>
        )}
        <Page key={number} address={address} />
      </main>
      <Toast error={stalledCalls.value > 0 && stallCause.value} />
      {keyQuestion.value && <KeyDialog why={keyQuestion.value.why} answer={keyQuestion.value.answer} />}
    </>
  );
}
