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
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it, rather than just removing it, hands the focus back.
    return () => element?.close();
  }, []);
  const instead = (action: () => void) => (event: Event) => {
    event.preventDefault();
    action();
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onCancel={instead(onCancel)}>
      <form class="stack" onSubmit={instead(onConfirm)}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <div class="actions">
          <button type="button" onClick={instead(onCancel)}>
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
