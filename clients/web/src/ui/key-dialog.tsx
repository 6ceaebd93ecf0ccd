import { useState } from "preact/hooks";
import { engine } from "../api/clients";
import { apiKey } from "../api/key";
import { Dialog } from "./dialog";
import { Problem } from "./problem";
import { useAction } from "./tasks";

const CHECK_TIMEOUT_MS = 10_000;

export function KeyDialog({ why, answer }: { why: string; answer: (key: string | undefined) => void }) {
  const [text, setText] = useState("");
  const checking = useAction();
  // A key is tried first, with a call that every role may make, so that a typo cannot replace a good one.
  const submit = () =>
    checking.run(async (signal) => {
      const key = text.trim();
      await engine.listPresets(
        {},
        { headers: { authorization: `Bearer ${key}` }, signal, timeoutMs: CHECK_TIMEOUT_MS },
      );
      if (!signal.aborted) answer(key);
    });
  return (
    <Dialog title="API key" confirm="Continue" onConfirm={submit} onCancel={() => answer(undefined)}>
      <p>{why}</p>
      {apiKey.value && (
        <button type="button" class="small" onClick={() => answer("")}>
          Forget my key
        </button>
      )}
      <label class="field">
        Key
        <input
          type="password"
          autocomplete="off"
          autofocus
          required
          pattern="\s*[!-~]+\s*"
          title="A key has only ASCII letters, digits and punctuation."
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </label>
      <Problem error={checking.error} />
      <p class="muted" aria-live="polite">
        {checking.busy ? "Checking the key…" : "Whoever runs the server hands out keys. Yours is kept in this browser."}
      </p>
    </Dialog>
  );
}
