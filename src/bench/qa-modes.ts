/** What a model gets with a question: all its paragraphs, the two that hold the answer, none, or tools. */
export const QA_MODES = ["context", "supporting", "closed-book", "react"] as const;
export type QaMode = (typeof QA_MODES)[number];
