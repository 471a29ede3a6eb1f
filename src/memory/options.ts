import {
  type OptionTable,
  SHAPES_WORK,
  under,
  type WithDefaults,
  withDefaults,
} from "../core/options.js";
import {
  ANYTHING,
  COUNT,
  checkFields,
  FLAG,
  oneOf,
  RUN_ID,
  SHARE,
  WHOLE,
  WORDS,
} from "../core/rules.js";
import { DEFAULT_SCOPE } from "../core/scope.js";
import type { EmbedderLike } from "../search/embedder.js";

export const RECALL_MODES = ["relevant", "recent"] as const;

export interface LessonOptions {
  /** Whose they are. In a run, this is the run's `scope`. */
  scope?: string;
  /** In a run, this is the run's `program`. */
  program?: string;
  /** Those that bear on the task (the default), or the newest. */
  recall?: (typeof RECALL_MODES)[number];
  /** The most that one trial is shown, besides pinned ones. Default 3. */
  limit?: number;
  /** The most tokens that they may take together. Default 400. */
  maxTokens?: number;
  /** The most lessons in the scope, and the most examples, before learning evicts one. Default 500 and 100,000. */
  cap?: number;
  /** Keeps tasks that passed, and shows this many of the nearest. Default 0, or what `file` says. */
  examples?: number;
  /** The most tokens that the examples may take together. Default 1,500. */
  exampleTokens?: number;
  /** The path of a file that `learn` wrote, or `none`. */
  file?: string;
  /** The chance, from 0 to 1, that a recalled lesson or example is withheld to measure its effect. Default 0. */
  withhold?: number;
  /** Default `none`: full text alone. Under `maxError`, memory answers by `local` if that is installed. */
  embedder?: EmbedderLike;
  /** False recalls lessons and changes nothing. */
  learn?: boolean;
}

export type LessonSettings = WithDefaults<LessonOptions, typeof LESSON_OPTIONS>;

export const CAPS = { lessons: 500, examples: 100_000 };

export const MEMORY_FILE = "reflexion.memory.jsonl";

export const LESSON_OPTIONS = under("Lessons", {
  scope: {
    rule: RUN_ID,
    default: DEFAULT_SCOPE,
    flag: "--scope NAME",
    help: "whose data it is; nothing crosses from one scope to another",
    ...SHAPES_WORK,
  },
  program: {
    rule: RUN_ID,
    flag: "--program NAME",
    help: "a program of the config: its settings, and its own memory",
    identity: ["run", "batch", "bench"],
    portable: true,
  },
  recall: {
    rule: oneOf(RECALL_MODES),
    default: "relevant",
    flag: "--recall MODE",
    help: RECALL_MODES.join(" or "),
    ...SHAPES_WORK,
  },
  embedder: {
    rule: ANYTHING,
    default: "none",
    flag: "--embedder MODEL",
    help: "match lessons by meaning: local, ollama:NAME or none",
  },
  limit: {
    rule: COUNT,
    default: 3,
    flag: "--max-lessons N",
    help: "the most that a trial is shown",
    ...SHAPES_WORK,
  },
  maxTokens: {
    rule: COUNT,
    default: 400,
    flag: "--lesson-tokens N",
    help: "the most tokens that they take",
    ...SHAPES_WORK,
  },
  cap: {
    rule: COUNT,
    flag: "--lesson-cap N",
    help: "the most that a scope keeps (default: 500 lessons and 100,000 examples)",
    ...SHAPES_WORK,
  },
  examples: {
    rule: WHOLE,
    flag: "--examples N",
    help: "keep tasks that pass, and show the N nearest to like tasks (default: 0)",
    ...SHAPES_WORK,
  },
  exampleTokens: {
    rule: COUNT,
    default: 1500,
    flag: "--example-tokens N",
    help: "the most tokens that the examples take",
    ...SHAPES_WORK,
  },
  file: {
    rule: WORDS,
    flag: "--memory FILE",
    help: `what learn wrote, or none (default: ${MEMORY_FILE}, if it is there)`,
  },
  withhold: {
    rule: SHARE,
    default: 0,
    flag: "--withhold SHARE",
    help: "withhold each lesson and example from this share of runs, to measure it",
    ...SHAPES_WORK,
  },
  learn: { rule: FLAG, default: true },
}) satisfies OptionTable<LessonOptions>;

export function lessonSettings(options: LessonOptions): LessonSettings {
  checkFields(options, LESSON_OPTIONS, "lessons.");
  return withDefaults(options, LESSON_OPTIONS);
}
