import { useState } from "preact/hooks";
import { useShortcuts } from "../ui/shortcuts";
import { HelpDialog } from "./dialog";

export function HelpButton({ small }: { small?: boolean }) {
  const [open, setOpen] = useState(false);
  useShortcuts({ "?": () => setOpen(true) });
  return (
    <>
      <button
        type="button"
        class={small ? "small" : undefined}
        aria-haspopup="dialog"
        aria-keyshortcuts="?"
        onClick={() => setOpen(true)}
      >
        Help
      </button>
      {open && <HelpDialog onClose={() => setOpen(false)} />}
    </>
  );
}
