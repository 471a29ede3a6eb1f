// Our contender, in the form of the peers' loops. With $DB the journal is on.
import { openStore, type StrategyName, solve } from "reflexion-ts";

const store = process.env.DB ? await openStore(process.env.DB) : undefined;

export async function reflexion(
  task: string,
): Promise<{ answer: string | null; score: number | null }> {
  const { output, score } = await solve(task, {
    model: "compat:actor",
    criticModel: "compat:critic",
    reflectorModel: "compat:reflector",
    baseUrl: process.env.BASE_URL,
    strategy: process.env.STRATEGY as StrategyName | undefined,
    store,
    lessons: false, // no peer has any
  });
  return { answer: output, score };
}
