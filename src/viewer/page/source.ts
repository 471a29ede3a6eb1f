import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../core/errors.js";
import { type Answers, addressOf, type Kind, type Snapshot } from "../protocol.js";
import { UNREACHED } from "./post.js";

const POLL_MS = 1000;
/** For what seldom changes, or is large. */
export const SLOW_POLL_MS = 5000;

/** Set in a self-contained report. */
export const snapshot: Snapshot | null = JSON.parse(
  document.getElementById("snapshot")?.textContent ?? "null",
);

export interface Loaded<T> {
  /** Undefined while it loads, and null if there is no such thing. */
  data?: T | null;
  error?: string;
}

export function linkTo(page: string, query?: Record<string, string | undefined>): string {
  return `#/${addressOf(page, query)}`;
}

/** What `read` gave at first, or at the window's latest event of this type. */
export function useWindowEvent<T>(type: string, read: () => T): T {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = (): void => setValue(read());
    addEventListener(type, update);
    return () => removeEventListener(type, update);
  }, [type]);
  return value;
}

/** `visit` differs at each move, also to the address that is already shown. */
export function useRoute(): { page: string; query: URLSearchParams; visit: number } {
  const { hash, visit } = useWindowEvent("hashchange", () => ({
    hash: location.hash,
    visit: performance.now(),
  }));
  const home = snapshot ? linkTo(snapshot.home.kind, { id: snapshot.home.id }) : linkTo("runs");
  const [page = "", query] = (hash.length > 2 ? hash : home).slice(2).split("?");
  return { page, query: new URLSearchParams(query), visit };
}

/** Asks the server, and while the tab is in view again after each `pauseMs`, unless that is null. */
export function useData<K extends Kind>(
  kind: K,
  query?: Record<string, string | undefined>,
  pauseMs: (data: Answers[K] | null) => number | null = () => POLL_MS,
): Loaded<Answers[K]> {
  const address = addressOf(kind, query);
  const [loaded, setLoaded] = useState<Loaded<Answers[K]>>({});
  useEffect(() => {
    if (snapshot) return;
    let stopped = false;
    let shown: string | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let pause: number | null = POLL_MS;
    const load = async (): Promise<void> => {
      try {
        if (!document.hidden || shown === undefined) {
          const response = await fetch(`api/${address}`);
          const text = await response.text();
          if (stopped) return;
          if (!response.ok) throw new Error(response.status === 403 ? UNREACHED : text);
          if (text !== shown) {
            const data = JSON.parse(text);
            pause = pauseMs(data);
            setLoaded({ data });
          }
          shown = text;
        }
      } catch (error) {
        [shown, pause] = ["", POLL_MS];
        const why = error instanceof TypeError ? UNREACHED : messageOf(error);
        if (!stopped) setLoaded(({ data }) => ({ data, error: why }));
      }
      if (pause !== null && !stopped) timer = setTimeout(load, pause);
    };
    void load();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [address]);
  return snapshot ? { data: (snapshot.answers[address] ?? null) as Answers[K] | null } : loaded;
}

/** A report may be megabytes, so it is asked for again only when the list shows that it was saved again. */
export function useBench(id: string): Loaded<Answers["bench"]> {
  const saved = useData("benches").data?.find(({ benchId }) => benchId === id)?.savedAt;
  return useData("bench", { id, saved: saved?.toString() }, () => null);
}
