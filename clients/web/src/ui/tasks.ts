import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

/** Aborts when the component goes. */
export function useLifetime(): AbortSignal {
  const lifetime = useMemo(() => new AbortController(), []);
  useEffect(() => () => lifetime.abort(), [lifetime]);
  return lifetime.signal;
}

/** Loads again whenever `inputs` change or on `retry`, and keeps the last outcome until there is a new one. */
export function useLoad<T>(load: (signal: AbortSignal) => Promise<T>, inputs: readonly unknown[]) {
  const [outcome, setOutcome] = useState<{ value?: T; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const run = new AbortController();
    load(run.signal).then(
      (value) => run.signal.aborted || setOutcome({ value }),
      (error) => run.signal.aborted || setOutcome({ error }),
    );
    return () => run.abort();
  }, [...inputs, attempt]);
  const retry = () => {
    setOutcome({});
    setAttempt(attempt + 1);
  };
  return { ...outcome, retry };
}

/** Something that a person sets off, one at a time, so that a double click does it once. */
export function useAction() {
  const signal = useLifetime();
  const running = useRef(false);
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const run = async (action: (signal: AbortSignal) => Promise<unknown>) => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await action(signal);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    }
    running.current = false;
  };
  const dismiss = () => setState(({ busy }) => ({ busy }));
  return { ...state, run, dismiss };
}

export function useTitle(title: string): void {
  // A hidden tab puts other effects off.
  useLayoutEffect(() => {
    document.title = title ? `${title} · Chain Reaction` : "Chain Reaction";
  }, [title]);
}
