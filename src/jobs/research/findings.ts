import type { Citation, ClaimVerdict } from "./verify.js";

export interface Findings {
  /** Markdown, with [n] citations. */
  answer: string;
  citations: Citation[];
  /** What the answer lacks. */
  gaps: string[];
  /** What it states that its citations do not bear out. */
  unsupported: string[];
  /** A verdict for each claim. A stored run may have none. */
  claims?: ClaimVerdict[];
}
