// Words the lessons and the instruction that `learn` tries.
import { alwaysPass } from "../critics/basic.js";
import { looksInjected } from "../memory/lessons/screening.js";
import { wordFromCases } from "../memory/lessons/wording.js";
import type { MemoryLine } from "../memory/lines.js";
import { redact } from "../system/secrets.js";
import type { LearnOptions } from "./options.js";
import { firstTrials, type Lab, type Training } from "./training.js";

/** How many are worded, and from how many failures each. */
const WORDED = { lesson: { count: 3, cases: 3 }, instruction: { count: 1, cases: 6 } };
/**
 * A lesson is tried on up to this many failures, and must fix this many more than those before it.
 * One can be chance, and a true rule fixes only some, as a wrong answer often has other faults too.
 */
const PROOFS = { tried: 20, fixed: 2 };

type Corrections = Training["corrections"];
type Writer = Pick<LearnOptions, "reflectorModel" | "escalateTo">;

/** Has the strongest model that was named write them, each as a stored run. An instruction is added, so none of the user's words is lost. */
export async function worded(
  kind: keyof typeof WORDED,
  { runner }: Lab,
  corrections: Corrections,
  { reflectorModel, escalateTo }: Writer,
): Promise<MemoryLine[]> {
  const { count, cases } = WORDED[kind];
  const model = reflectorModel ?? escalateTo;
  const rows = Array.from({ length: count }, (_, at) =>
    corrections.slice(at * cases, (at + 1) * cases),
  )
    .filter((shown) => shown.length > 0)
    .map((shown) => ({
      ...{ id: kind, where: `Wording the ${kind}`, task: `Word the ${kind}`, shown },
      fields: { cases: shown.map(({ asked, wrong, right }) => [asked, wrong, right]) },
    }));
  const results = await runner.run(
    { name: "wording", words: `Wording the ${kind}` },
    rows,
    ({ shown }) => ({
      actor: (_, context) => wordFromCases(kind, shown, context),
      critic: alwaysPass(),
      strategy: "single",
      ...{ schema: undefined, inputSchema: undefined, template: undefined },
      ...(model && { model }),
    }),
  );
  const texts = results.flatMap(({ status, output }) =>
    status === "passed" ? redact(`${output}`) : [],
  );
  return [...new Set(texts)].flatMap((text) => (looksInjected(text) ? [] : { kind, text }));
}

/** Each must fix failures that those before it do not. */
export async function provenLessons(
  lab: Lab,
  corrections: Corrections,
  writer: Writer,
): Promise<MemoryLine[]> {
  const lessons = await worded("lesson", lab, corrections, writer);
  // From the end, where those are that the writer did not see.
  const proofs = corrections.slice(-PROOFS.tried).map(({ source }) => source);
  const kept: MemoryLine[] = [];
  let fixed = 0;
  for (const [at, lesson] of lessons.entries()) {
    if (fixed + PROOFS.fixed > proofs.length) break;
    const stage = { name: "proof", words: `Trying lesson ${at + 1} of ${lessons.length}` };
    const results = await firstTrials(lab, stage, proofs, [...kept, lesson]);
    const passes = results.filter(({ status }) => status === "passed").length;
    if (passes < fixed + PROOFS.fixed) continue;
    kept.push(lesson);
    fixed = passes;
  }
  return kept;
}
