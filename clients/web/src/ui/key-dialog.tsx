import { useState } from "preact/hooks";
import { apiKey } from "../api/key";
import { Dialog } from "./dialog";

export function KeyDialog({ why, answer }: { why: string; answer: (key: string | undefined) => void }) {
  const [key, setKey] = useState("");
  return (
    <Dialog title="API key" confirm="Continue" onConfirm={() => answer(key.trim())} onCancel={() => answer(undefined)}>
      <p>{why}</p>
      <label class="field">
        Key
        <input
          type="password"
          autocomplete="off"
          required={!apiKey.value}
          pattern="\s*[!-~]+\s*"
          title="A key has only ASCII letters, digits and punctuation."
          value={key}
          onInput={(event) => setKey(event.currentTarget.value)}
        />
      </label>
      <p class="muted">
        Whoever runs the server hands out keys. Yours is kept in this browser.
        {apiKey.value && " Leave this empty to forget it."}
      </p>
    </Dialog>
  );
}
