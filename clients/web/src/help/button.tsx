import { useState } from "preact/hooks";
import { useShortcuts } from "../ui/shortcuts";
import { HelpDialog } from "./dialog";

export function HelpButton() {
  const [open, setOpen] = useState(false);
  useShortcuts({ "?": () => setOpen(true) });
  return (
    <>
      <button type="button" aria-haspopup="dialog" aria-keyshortcuts="?" onClick={() => setOpen(true)}>
        Help
      </button>
      {open && <HelpDialog onClose={() => setOpen(false)} />}
    </>
  );
}
