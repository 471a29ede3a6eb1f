import { hash } from "../../src/core/hash.js";

export interface Item {
  id: string;
  task: string;
  /** The right answer, as a person who corrects a run would write it. */
  answer: string;
  /** The hidden truth about an output. */
  isRight(output: string): boolean;
}

export interface TaskSet {
  /** For every run on the set. */
  options: { instructions: string; maxOutputTokens: number };
  /** As chosen on the development tasks. */
  embedder?: string;
  training: Item[];
  /** Other tasks of the training split, for choices of design. */
  development: Item[];
  test: Item[];
}

const TEST_TASKS = 150;

const shuffled = (items: Item[]): Item[] =>
  items
    .map((item) => ({ item, draw: hash(item.id) }))
    .sort((a, b) => (a.draw < b.draw ? -1 : 1))
    .map(({ item }) => item);

/** A fixed sample of each split. No test task has the words of a training task. */
export function taskSet(
  options: TaskSet["options"],
  train: Item[],
  test: Item[],
  size: number,
  tests = TEST_TASKS,
): TaskSet {
  const drawn = shuffled(train);
  const training = drawn.slice(0, size);
  const seen = new Set(training.map(({ task }) => task));
  const unseen = (items: Item[]): Item[] => items.filter(({ task }) => !seen.has(task));
  return {
    options,
    training,
    development: unseen(drawn.slice(size)),
    test: unseen(shuffled(test)).slice(0, tests),
  };
}
