// Words the lessons and the instruction that `learn` tries.
import { hash } from "../core/hash.js";
import type { Context } from "../core/roles.js";
import { clip } from "../core/text.js";
import { alwaysPass } from "../critics/basic.js";
import type { MemoryLine } from "../memory/file.js";
import { saysSomething, toAdvice } from "../memory/lessons/advice.js";
import { kindsOf, plainRule } from "../memory/lessons/corrections.js";
import { looksInjected } from "../memory/lessons/screening.js";
import { SIDE_BY_SIDE, wordRule } from "../memory/lessons/wording.js";
import { ask, defectOf } from "../prompts/ask.js";
import { redact } from "../system/secrets.js";
import type { LearnOptions } from "./options.js";
import { judgeOf } from "./tasks.js";
import type { Training, Workspace } from "./training.js";

const KINDS = { least: 2, most: 5 };
/**
 * A rule is tried on up to this many failures of its kind, and must fix this many. One can be chance,
 * and a true rule fixes only some, as a wrong answer often has other faults too.
 */
const PROOFS = { tried: 20, fixed: 2 };
const INSTRUCTION_CASES = 6;
const CASE_CHARS = 600;

type Corrections = Training["corrections"];
type Writer = Pick<LearnOptions, "reflectorModel" | "escalateTo" | "instructions">;

/** Has the strongest model that was named write something, as a stored run. Empty if it could not. */
async function write(
  { runner }: Workspace,
  { reflectorModel, escalateTo }: Writer,
  title: string,
  material: unknown,
  work: (context: Context) => Promise<string>,
): Promise<string> {
  const model = reflectorModel ?? escalateTo;
  const { status, output } = await runner.run(
    "wording",
    { id: "advice", task: title, content: material },
    {
      actor: (_, context) => work(context),
      critic: alwaysPass(),
      strategy: "single",
      schema: undefined,
      ...(model && { model }),
    },
  );
  return status === "passed" && !looksInjected(`${output}`) ? redact(`${output}`) : "";
}

/**
 * One rule for each common kind of failure. Each must fix failures that those before it do not.
 * A small model often misstates the change, so its wording competes with one made by code.
 */
export async function provenLessons(
  workspace: Workspace,
  corrections: Corrections,
  writer: Writer,
): Promise<MemoryLine[]> {
  const { runner, checksDecide, memoryWith } = workspace;
  const kinds = kindsOf(corrections, KINDS.least, KINDS.most);
  const texts = await runner.each("Wording lessons", kinds, (kind) => {
    const material = kind.corrections.map(({ task, wrong, right }) => [task, wrong, right]);
    return write(
      workspace,
      writer,
      `Word a lesson: the right answers ${kind.change}`,
      material,
      (context) => wordRule(kind, context),
    );
  });
  const kept: MemoryLine[] = [];
  for (const [at, kind] of kinds.entries()) {
    const failures = kind.corrections as Corrections;
    // Those that the writer did not see go first.
    const proofs = [...failures.slice(SIDE_BY_SIDE), ...failures.slice(0, SIDE_BY_SIDE)].slice(
      0,
      PROOFS.tried,
    );
    const passesWith = async (lines: MemoryLine[]): Promise<number> => {
      if (lines.length === 0) return 0;
      const lessons = memoryWith(lines);
      const results = await runner.each(
        `Trying lesson ${at + 1} of ${texts.length}`,
        proofs,
        ({ source }) =>
          runner.run(
            "proof",
            source,
            { critic: judgeOf(source, checksDecide), strategy: "single", lessons },
            hash(lines),
          ),
      );
      return results.filter(({ status }) => status === "passed").length;
    };
    let best: { line?: MemoryLine; passes: number } = { passes: PROOFS.fixed - 1 };
    for (const text of [texts[at], plainRule(kind)]) {
      if (!text || best.passes === proofs.length) continue;
      const line: MemoryLine = { kind: "lesson", text: redact(text) };
      const passes = await passesWith([...kept, line]);
      if (passes > best.passes) best = { line, passes };
    }
    if (best.line && best.passes - (await passesWith(kept)) >= PROOFS.fixed) kept.push(best.line);
  }
  return kept;
}

/** What the instructions should have said, as the failures show. It is added to them, so none of their words is lost. */
export async function addedInstruction(
  workspace: Workspace,
  corrections: Corrections,
  writer: Writer,
): Promise<MemoryLine[]> {
  const cases = corrections
    .slice(0, INSTRUCTION_CASES)
    .map(({ task, wrong, right }) => [task, wrong, right].map((part) => clip(part, CASE_CHARS)))
    .map(([task, wrong, right]) => `Task: ${task}\nWrong answer: ${wrong}\nRight answer: ${right}`);
  const work = (context: Context): Promise<string> =>
    ask<string>(context, {
      name: "instruction",
      prompt: [
        { label: "Instructions that a model was given", text: writer.instructions, elastic: true },
        { label: "Where it went wrong", text: cases.join("\n\n"), elastic: true },
        "Write the instruction that was missing: up to three sentences that would lead the model to right answers on new tasks. Say exactly what to do, and quote none of these tasks. Reply with the instruction alone.",
      ],
      read(reply) {
        const value = toAdvice(reply.text);
        const unreadable = defectOf(reply) ?? (!saysSomething(value) && "it held no instruction");
        return unreadable ? { unreadable } : { value };
      },
    });
  const texts = await workspace.runner.each(
    "Wording an instruction",
    cases.length > 0 ? [cases] : [],
    (material) => write(workspace, writer, "Word an instruction", material, work),
  );
  return texts.filter(Boolean).map((text) => ({ kind: "instruction", text }));
}
