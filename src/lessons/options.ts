import {
  ANYTHING,
  COUNT,
  checkFields,
  FLAG,
  oneOf,
  RUN_ID,
  type Rule,
  SHARE,
} from "../core/rules.js";
import type { EmbedderLike } from "../search/embedder.js";

export const RECALL_MODES = ["relevant", "recent"] as const;

export interface LessonOptions {
  /** Lessons never cross from one scope to another. Default `default`. */
  scope?: string;
  /** Those that bear on the task (the default), or the newest. */
  recall?: (typeof RECALL_MODES)[number];
  /** The most that one trial is shown. Default 3. */
  limit?: number;
  /** The most tokens that they may take together. Default 400. */
  maxTokens?: number;
  /** The most lessons in the scope before learning evicts one. Default 500. */
  cap?: number;
  /** The chance, from 0 to 1, that a recalled lesson is withheld to measure its effect. Default 0. */
  withhold?: number;
  /** Default `none`: full text alone. */
  embedder?: EmbedderLike;
  /** False recalls lessons and changes nothing. */
  learn?: boolean;
}

export type LessonSettings = Required<LessonOptions>;

export const DEFAULT_SCOPE = "default";

const RULES: Record<keyof LessonOptions, Rule> = {
  scope: RUN_ID,
  recall: oneOf(RECALL_MODES),
  limit: COUNT,
  maxTokens: COUNT,
  cap: COUNT,
  withhold: SHARE,
  embedder: ANYTHING,
  learn: FLAG,
};

export function lessonSettings(options: LessonOptions): LessonSettings {
  checkFields(options, RULES, "lessons.");
  const {
    scope = DEFAULT_SCOPE,
    recall = "relevant",
    limit = 3,
    maxTokens = 400,
    cap = 500,
  } = options;
  const { withhold = 0, embedder = "none", learn = true } = options;
  return { scope, recall, limit, maxTokens, cap, withhold, embedder, learn };
}
