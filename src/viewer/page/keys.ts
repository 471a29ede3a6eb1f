import { useLayoutEffect } from "preact/hooks";

/** Acts on keys that are pressed outside a field. One that is held down counts once. */
export function useKeys(actions: Record<string, (() => void) | false | undefined>): void {
  useLayoutEffect(() => {
    const act = (event: KeyboardEvent): void => {
      const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
      const own =
        key === "Enter" ? "input, textarea, select, button, a, summary" : "input, textarea, select";
      const action = Object.hasOwn(actions, key) && actions[key];
      if (!action || ctrlKey || metaKey || altKey || (target as Element).closest?.(own)) return;
      event.preventDefault();
      if (!repeat) action();
    };
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  });
}
