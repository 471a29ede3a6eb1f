// What a page keeps in its entry of the browser's history, so that Back finds it as it was left.
import { useEffect, useState } from "preact/hooks";

const keep = (name: string, value: unknown): void =>
  history.replaceState({ ...history.state, [name]: value }, "");

/** As `useState`, and kept. */
export function useKept<T>(name: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState<T>(history.state?.[name] ?? initial);
  const change = (next: T): void => {
    keep(name, next);
    setValue(next);
  };
  return [value, change];
}

/** Keeps the place on a page, and goes back to it once the page has loaded enough to have it. */
export function useKeptScroll(visit: number): void {
  useEffect(() => {
    history.scrollRestoration = "manual";
    const top = history.state?.top ?? 0;
    const growth = new ResizeObserver(() => {
      scrollTo(0, top);
      if (scrollY >= top - 1) growth.disconnect();
    });
    growth.observe(document.body);
    const leaving = new AbortController();
    const options = { signal: leaving.signal, capture: true, passive: true };
    for (const type of ["click", "scrollend"])
      addEventListener(type, () => keep("top", scrollY), options);
    for (const type of ["wheel", "keydown", "pointerdown"])
      addEventListener(type, () => growth.disconnect(), options);
    return () => {
      growth.disconnect();
      leaving.abort();
    };
  }, [visit]);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Reflexion`;
  }, [title]);
}
