import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

type Props = {
  title: string;
  confirm: string;
  onConfirm: () => void;
  onCancel: () => void;
  children: ComponentChildren;
};

/** A modal question, open for as long as it is rendered. */
export function Dialog({ title, confirm, onConfirm, onCancel, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // Closing it, rather than just removing it, hands the focus back.
  const closeThen = (action: () => void) => (event: Event) => {
    event.preventDefault();
    dialog.current?.close();
    action();
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onCancel={closeThen(onCancel)}>
      <form class="stack" onSubmit={closeThen(onConfirm)}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <div class="actions">
          <button type="button" onClick={closeThen(onCancel)}>
            Not now
          </button>
          <button type="submit" class="primary">
            {confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}
