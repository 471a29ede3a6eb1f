import type { Brief } from "../../core/brief.js";
import type { RunEvent } from "../../core/events.js";
import type { Context } from "../../core/roles.js";
import { entryNamedIn, examplesIn } from "./examples.js";
import type { Language, Runner } from "./language.js";
import { soundTests, writeSelfTests } from "./self-tests.js";
import type { Stub } from "./source.js";
import { cannotJudge } from "./toolchain.js";

/** When nothing else would test the code. */
const DEFAULT_SELF_TESTS = 5;

/** What one run of the job works with. */
export interface CodeSetup {
  language: Language;
  stub: Stub | undefined;
  tests: string | undefined;
  selfTests: number | readonly string[] | undefined;
  typeCheck: boolean;
  /** A rubric or a critic of the user's judges too, so tests are not the only way to a verdict. */
  hasOtherCritic: boolean;
  /** An attempt is wanted even if nothing can test it. */
  mayBeUntested: boolean;
  runner(): Promise<Runner>;
}

/** What candidates are tested with, besides the user's tests. */
export interface TestEvidence {
  entry: string | undefined;
  /** A file of tests, or empty. */
  examples: string;
  selfTests: string[];
}

export const NOTHING_TO_TEST =
  "There is nothing to test the code with. Give --tests, put examples in the task, or use --self-tests with a model that can write them.";

/** The self-tests that a run was judged with, for another run that must have the same. */
export function selfTestsIn(events: readonly RunEvent[]): string[] {
  const event = events.find((each) => each.type === "effect" && each.kind === "test-evidence");
  return event?.type === "effect" ? (event.value as TestEvidence).selfTests : [];
}

/** Gathered once, before any solution exists: so a run that cannot be judged pays for none. */
export function evidenceFor(
  brief: Brief<string>,
  setup: CodeSetup,
  role: Context,
): Promise<TestEvidence> {
  const gather = async (context: Context): Promise<TestEvidence> => {
    const { language, stub, tests } = setup;
    const { signal } = context;
    const runner = await setup.runner();
    const [inspection] = tests === undefined ? [] : await runner.inspect([tests], true, signal);
    if (inspection?.problem) throw cannotJudge(`The tests cannot be run: ${inspection.problem}`);

    const known = {
      entry: stub?.entry ?? entryNamedIn(brief.task) ?? inspection?.freeNames[0],
      names: stub?.support.flatMap(({ name }) => name ?? []) ?? [],
    };
    const examples = await examplesIn(brief.task, known, language, runner, signal);
    const wanted = setup.selfTests ?? (tests || examples ? 0 : DEFAULT_SELF_TESTS);
    const own =
      typeof wanted === "number" && wanted > 0
        ? await writeSelfTests(brief, wanted, known, language, runner, context)
        : await soundTests(wanted === 0 ? [] : (wanted as string[]), known, runner, signal);

    const untested = !tests && !examples && own.tests.length === 0;
    if (untested && !setup.hasOtherCritic && !setup.mayBeUntested)
      throw cannotJudge(NOTHING_TO_TEST);
    return { entry: own.entry, examples, selfTests: own.tests };
  };
  return role.oncePerRun("evidence", gather, "test-evidence");
}
