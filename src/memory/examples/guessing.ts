import type { Asked } from "../../core/brief.js";
import type { Context, GuessingRun, Memory } from "../../core/roles.js";
import type { Owner } from "../../core/scope.js";
import { type EmbedderLike, hasLocalEmbedder, resolveEmbedder } from "../../search/embedder.js";
import type { StoredExample } from "../../store/lesson-store.js";
import { exampleTask, taskKey } from "./example.js";
import { byTurns, guessFor } from "./guess.js";
import type { ScopedExamples } from "./scoped-examples.js";

interface Source {
  owner: Owner;
  examples: ScopedExamples;
  /** How many a model is shown, and how many of a file's it is always shown. */
  count: number;
  standing?: number;
  embedder?: EmbedderLike;
  isHidden?(example: StoredExample): boolean;
}

let defaultEmbedder: "local" | "none" | undefined;

/** For one run, whose task is searched for once: both for its guess and for the examples that it is shown. */
export function guessingMemory(
  { owner, examples, count, standing, isHidden, embedder: named }: Source,
  { labels, isGated, isLabelled }: GuessingRun,
): Pick<Memory<unknown>, "guess" | "recallExamples"> {
  let made: ReturnType<typeof guessFor> | undefined;
  const search = async (
    asked: Asked<unknown>,
    caller: Pick<Context, "notice" | "controls">,
  ): ReturnType<typeof guessFor> => {
    defaultEmbedder ??= hasLocalEmbedder() ? "local" : "none";
    const embedder = resolveEmbedder(named ?? (isGated ? defaultEmbedder : "none"));
    const task = exampleTask(asked, owner);
    const hides = (example: StoredExample): boolean =>
      (isLabelled && taskKey(example) === taskKey(task)) || isHidden?.(example) === true;
    await examples.index.refresh();
    const found = await guessFor(
      examples.index,
      task,
      { labels, embedder, isHidden: hides },
      caller,
    );
    // One that nobody asked for, and that cannot be had, is not tried for each task.
    if (embedder && !named && found.guess.by !== embedder.id) defaultEmbedder = "none";
    return found;
  };
  const searched: typeof search = (asked, caller) => {
    made ??= search(asked, caller);
    return made;
  };
  return {
    guess: async (asked, caller) => (await searched(asked, caller)).guess,
    async recallExamples(brief, context) {
      if (count === 0) return [];
      const task = exampleTask(brief, owner);
      const { guess, nearest } = await searched(brief, context);
      const found = guess.ranked.length > 0 ? byTurns(nearest, guess) : nearest;
      const pinnedFirst = found.toSorted((a, b) => Number(b.item.pinned) - Number(a.item.pinned));
      const shown = await examples.recall(task, count, context, standing, pinnedFirst);
      const own = examples.index.given.flatMap(({ item }) =>
        isLabelled && standing && taskKey(item) === taskKey(task) ? item.id : [],
      );
      return shown.filter(({ id }) => !own.includes(id));
    },
  };
}
