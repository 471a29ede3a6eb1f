import { existsSync } from "node:fs";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { BatchResult } from "../batch/batch.js";
import { usageError } from "../core/errors.js";
import type { JsonSchema } from "../core/model.js";
import { omit } from "../core/options.js";
import type { Result } from "../core/result.js";
import type { EvalOptions } from "../eval/options.js";
import type { EvalReport } from "../eval/report.js";
import { NODE_HOST } from "../host.js";
import type { LearnSource } from "../learn/learn.js";
import type { LearnOptions } from "../learn/options.js";
import type { LearnReport } from "../learn/report.js";
import { type LessonOptions, MEMORY_FILE } from "../memory/options.js";
import type { ReviewOptions } from "../review/decision.js";
import { type Review, review } from "../review/review.js";
import { sharedDocuments } from "../run/brief.js";
import { checkOptions } from "../run/check-call.js";
import { SOLVE_OPTIONS, type SolveOptions } from "../run/options.js";
import { callOf } from "../run/resume.js";
import { runJob, withResources } from "../run/run-job.js";
import { type RunStream, streamJob } from "../run/run-stream.js";
import { solveJob } from "../run/solve-job.js";
import { startOf } from "../store/finished-run.js";
import {
  type BatchOptions,
  type BatchSource,
  ROW_OPTIONS,
  type RowOptions,
} from "../tasks/options.js";
import { asCaller, placeWithinCaller } from "./nesting.js";

/** What a definition settles, and a call cannot change. */
type Settled = "program" | "instructions" | "inputSchema" | "schema" | "template";
type OfOneRun = "runId" | "parent" | "draft" | "firstTrial";

export interface ProgramDefinition<Input, Output, Task = Input>
  extends Omit<SolveOptions<Task, Output>, Settled | OfOneRun | "actor" | "reflector">,
    Pick<SolveOptions<Task, unknown>, "actor" | "reflector">,
    RowOptions {
  /** It keys the program's memory within a scope, and is stored with its runs. */
  name: string;
  /** What to do with every input. It may be edited, and the memory stays. */
  instruction?: string;
  /** Without one, an input is text. */
  input?: StandardSchemaV1<Input, Task> | JsonSchema;
  /** Without one, an output is text. */
  output?: StandardSchemaV1<unknown, Output> | JsonSchema;
}

/** The options of a call outrank the program's own, except that its documents are added. */
export interface Program<Input = string, Output = string, Task = Input> {
  readonly name: string;
  run(
    input: Input,
    options?: Omit<SolveOptions<Task, Output>, Settled>,
  ): Promise<Result<Output, unknown>>;
  stream(
    input: Input,
    options?: Omit<SolveOptions<Task, Output>, Settled>,
  ): RunStream<Output, unknown>;
  /** A row has a column for each input. */
  batch(
    rows: BatchSource,
    options?: Omit<BatchOptions<Output>, Settled>,
  ): AsyncGenerator<BatchResult<Output, unknown>>;
  /** Scores the program as it ships, on rows that have their answers. It changes no memory. */
  evaluate(rows: BatchSource, options?: Omit<EvalOptions<Output>, Settled>): Promise<EvalReport>;
  /** Finds the memory that helps on these rows, and adds it to the program's memory file. */
  learn(rows: LearnSource, options?: Omit<LearnOptions<Output>, Settled>): Promise<LearnReport>;
  /** Goes on with a stored run of the program, from any process. */
  resume(
    runId: string,
    options?: Omit<SolveOptions<Task, Output>, Settled | OfOneRun>,
  ): Promise<Result<Output, unknown>>;
  /** As `review`. A run that waits goes on at once. */
  review(runId: string, decision: Partial<Omit<ReviewOptions, Settled>>): Promise<Review>;
}

type Options = SolveOptions<unknown, unknown> & RowOptions;

const DEFINED = omit(
  { ...SOLVE_OPTIONS, ...ROW_OPTIONS },
  "runId",
  "parent",
  "draft",
  "firstTrial",
  "template",
  "instructions",
  "inputSchema",
  "schema",
  "program",
);
const DEFINITION_OPTIONS = {
  name: SOLVE_OPTIONS.program,
  instruction: SOLVE_OPTIONS.instructions,
  input: SOLVE_OPTIONS.inputSchema,
  output: SOLVE_OPTIONS.schema,
  ...DEFINED,
};

const isSettings = (lessons: Options["lessons"]): lessons is LessonOptions =>
  typeof lessons === "object" && typeof lessons.recall !== "function";

/**
 * A recurring task, named once: an instruction, the inputs that vary, an output and its critics. It
 * reads `reflexion.memory.jsonl`, or the file that `lessons.file` names, once `learn` has written that.
 *
 * @example
 * ```ts
 * import { program } from "reflexion-ts";
 * import { z } from "zod";
 *
 * const triage = program({
 *   name: "triage",
 *   instruction: "Name the team for this message.",
 *   input: z.object({ message: z.string() }),
 *   output: z.enum(["billing", "shipping"]),
 *   model: "ollama:qwen3",
 * });
 * console.log((await triage.run({ message: "My parcel is late" })).output);
 * ```
 */
export function program<Input = string, Output = string, Task = Input>(
  definition: ProgramDefinition<Input, Output, Task>,
): Program<Input, Output, Task> {
  checkOptions(definition, DEFINITION_OPTIONS);
  const { name, instruction, input, output, ...rest } = definition as ProgramDefinition<
    unknown,
    unknown
  >;
  if (name === undefined)
    throw usageError("A program needs a `name`. For one task with none, use `solve`.");
  const own: Options = rest;
  const shared = sharedDocuments(own.documents);

  const settingsFor = ({ lessons }: Options = {}): LessonOptions => ({
    ...(isSettings(own.lessons) && own.lessons),
    ...(isSettings(lessons) && lessons),
  });
  const optionsFor = (call: object = {}): Options => {
    const set: Options = Object.fromEntries(
      Object.entries(call).filter(([, value]) => value !== undefined),
    );
    const { documents = [], ...given } = set;
    const merged = { ...own, ...given, budget: { ...own.budget, ...given.budget } };
    const { actor, critic, lessons = true } = merged;
    const { file = MEMORY_FILE, ...settings } = settingsFor(given);
    const hasFile = file !== "none" && existsSync(file);
    const hasStore = merged.store !== undefined || merged.parent?.isStored;
    return {
      ...merged,
      ...{ program: name, instructions: instruction, inputSchema: input, schema: output },
      documents: [...shared, ...documents],
      actor: actor && asCaller(actor),
      critic: critic && asCaller(critic),
      ...((lessons === true || isSettings(lessons)) && {
        lessons: hasFile ? { ...settings, file } : hasStore ? settings : false,
      }),
    };
  };
  const forOneRun = (call: object = {}): Options => {
    const all = optionsFor({ ...placeWithinCaller(name), ...call });
    // A nested run is kept in its parent's store.
    return omit(
      all,
      ...(Object.keys(ROW_OPTIONS) as (keyof RowOptions)[]),
      ...(all.parent ? (["store"] as const) : []),
    );
  };

  const made: Program<unknown, unknown> = {
    name,
    run: async (task, options) => runJob(solveJob, task, forOneRun(options), NODE_HOST),
    stream: (task, options) => streamJob(solveJob, task, forOneRun(options), NODE_HOST),
    async *batch(rows, options) {
      yield* (await import("../batch/batch.js")).batch(rows, optionsFor(options));
    },
    evaluate: async (rows, options) =>
      (await import("../eval/eval.js")).scoreRows(rows, optionsFor(options)),
    async learn(rows, options) {
      const { file, embedder, exampleTokens, cap, examples, scope } = settingsFor();
      const all = omit(optionsFor(options), "lessons", "trackRecord", "metadata");
      const settings = {
        file,
        embedder,
        exampleTokens,
        cap,
        examples: examples || undefined,
        scope,
      };
      return (await import("../learn/learn.js")).learn(rows, { ...settings, ...all });
    },
    resume: (runId, options) =>
      withResources(NODE_HOST, async ({ useStore }) => {
        const all = forOneRun({ ...options, parent: undefined });
        if (!all.store)
          throw usageError(`To resume a run, the program ${name} needs its \`store\`.`);
        const store = await useStore(all.store);
        const stored = await store.runs.get(runId);
        const start = startOf(stored);
        if (!stored || start?.program !== name)
          throw usageError(`The store has no run ${runId} of the program ${name}.`);
        const [task, begun] = callOf(start);
        const { scope, metadata } = stored;
        return runJob(solveJob, task, { scope, metadata, ...all, ...begun, store }, NODE_HOST);
      }),
    review: async (runId, decision) =>
      review(runId, forOneRun({ ...decision, parent: undefined }) as ReviewOptions),
  };
  return made as Program<Input, Output, Task>;
}
