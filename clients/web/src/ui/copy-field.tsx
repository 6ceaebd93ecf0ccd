import { useRef, useState } from "preact/hooks";

export function CopyField({ label, text }: { label: string; text: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState("Copy");
  const copy = async () => {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // Plain HTTP beyond localhost has no clipboard API.
      setOutcome(document.execCommand("copy") ? "Copied" : "Selected");
    }
  };
  return (
    <div class="copy">
      <label class="field">
        {label}
        <input ref={input} readOnly value={text} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <button type="button" aria-live="polite" onClick={copy} onBlur={() => setOutcome("Copy")}>
        {outcome}
      </button>
    </div>
  );
}
