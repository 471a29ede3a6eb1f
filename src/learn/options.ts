import { DATASET_OPTIONS, type DatasetOptions } from "../bench/options.js";
import { type OptionTable, omit, under } from "../core/options.js";
import { COUNT, checked, FUNCTION, WORDS } from "../core/rules.js";
import { LESSON_OPTIONS, type LessonOptions, MEMORY_FILE } from "../memory/options.js";
import { ALLOW_WRITES, BATCH_OPTIONS, type BatchOptions } from "../tasks/options.js";

/** What `learn` can put in a memory. */
export const METHODS = ["examples", "lessons", "instruction"] as const;
export type Method = (typeof METHODS)[number];

export interface LearnProgress {
  learnId: string;
  /** What is being done, in words. */
  stage: string;
  done: number;
  total: number;
}

/** `budget.trials` is for one training task, and the rest of the budget for all together. `runId` names it. */
export interface LearnOptions<Output = string>
  extends Omit<BatchOptions<Output>, "lessons" | "trackRecord" | "metadata">,
    Pick<DatasetOptions, "check" | "rubric">,
    Pick<LessonOptions, "embedder" | "exampleTokens" | "cap"> {
  /** Default: all, and their union. */
  methods?: readonly Method[];
  /** How many tasks are kept from training, to choose by. Default: a third, from 10 to 100. */
  heldOut?: number;
  /** How many examples a task is shown. Default 6. */
  examples?: number;
  /** Where an adopted memory is written. Default `reflexion.memory.jsonl`. */
  file?: string;
  onProgress?(progress: LearnProgress): void;
}

export const LEARN_OPTIONS = {
  ...under("Learning", {
    methods: {
      rule: [
        `a list of ${METHODS.join(", ")}`,
        (list) =>
          Array.isArray(list) && list.length > 0 && list.every((each) => METHODS.includes(each)),
      ],
      default: METHODS,
      flag: "--methods A,B",
      help: "what to try, alone and together",
      parse: (raw, source) =>
        checked<string>([raw].flat().join(), WORDS, source)
          .split(/[,\s]+/)
          .filter(Boolean),
    },
    heldOut: {
      rule: COUNT,
      flag: "--held-out N",
      help: "the tasks to choose by, and not learn from (default: a third, from 10 to 100)",
    },
    examples: {
      rule: COUNT,
      default: 6,
      flag: "--examples N",
      help: "how many examples a task is shown",
    },
    file: {
      rule: WORDS,
      default: MEMORY_FILE,
      flag: "--memory FILE",
      help: "where an adopted memory is written",
    },
    onProgress: { rule: FUNCTION },
    check: DATASET_OPTIONS.check,
    rubric: DATASET_OPTIONS.rubric,
    embedder: {
      ...omit(LESSON_OPTIONS.embedder, "default"),
      help: "match examples by meaning: local, ollama:NAME or none (default: local, where it helps)",
    },
    exampleTokens: LESSON_OPTIONS.exampleTokens,
    cap: LESSON_OPTIONS.cap,
  }),
  ...omit(BATCH_OPTIONS, "lessons", "trackRecord", "metadata"),
  allowWrites: ALLOW_WRITES,
} as const satisfies OptionTable<LearnOptions>;
