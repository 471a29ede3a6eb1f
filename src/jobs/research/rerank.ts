import { ReflexionError } from "../../core/errors.js";
import type { ModelLike } from "../../core/model.js";
import { clip } from "../../core/text.js";
import type { Reranker } from "../../documents/options.js";
import { meaningOf } from "../../documents/pieces.js";
import type { RunOptions } from "../../run/options.js";
import { solve } from "../../solve.js";

const SHOWN_CHARS = 600;

/** A chat model picks the passages that answer the query. The rest keep their order, after those. */
export function modelReranker(
  model: ModelLike,
  options: Pick<RunOptions, "baseUrl" | "timeoutSeconds" | "signal" | "parent"> = {},
): Reranker {
  return async (query, passages) => {
    const numbers = passages.map((_, index) => index + 1);
    const task = `List the numbers of the passages that help to answer this, the most helpful first: ${query}`;
    const result = await solve(task, {
      ...options,
      model,
      documents: passages.map(({ text }, index) => ({
        name: `Passage ${index + 1}`,
        text: clip(meaningOf(text), SHOWN_CHARS),
      })),
      schema: {
        type: "object",
        properties: {
          passages: { type: "array", items: { enum: numbers }, maxItems: numbers.length },
        },
        required: ["passages"],
      },
      strategy: "last-attempt",
      budget: { trials: 2 },
    });
    if (result.status !== "passed")
      throw new ReflexionError("model", `Re-ranking failed. ${result.message}`);
    const order = [...new Set([...(result.output as { passages: number[] }).passages, ...numbers])];
    return numbers.map((number) => 1 / (order.indexOf(number) + 1));
  };
}
