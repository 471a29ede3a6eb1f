import { isRecord } from "../core/codec.js";
import { messageOf } from "../core/errors.js";
import { hash } from "../core/hash.js";
import type { ToolCall } from "../core/model.js";
import type { Decision } from "../core/review.js";
import type { Context, RunEffects } from "../core/roles.js";
import { followSignal, MAX_TIMER_MS } from "../core/signals.js";
import { clip, toJson } from "../core/text.js";
import { listIssues } from "../core/verdict.js";
import { askPerson } from "../critics/approval.js";
import { hasLostBackslash } from "../prompts/backslashes.js";
import type { AgentStep } from "../prompts/trajectory.js";
import { redact } from "../system/secrets.js";
import { type ReadyTool, writeRefused } from "./tools.js";
import { asEarlier, isSameCall, NOT_RUN_AGAIN, writesAmong } from "./writes.js";

const DEFAULT_TIMEOUT_SECONDS = 120;

/** The agent that makes a call. */
export interface Caller {
  tools: readonly ReadyTool[];
  effects: RunEffects;
  /** What its effects have given in this trial. It has seen these, and so means a repeat of one. */
  steps: readonly AgentStep[];
  maxChars: number;
}

type CallOutcome = Pick<AgentStep, "observation" | "error" | "timedOut">;

const failure = (observation: string): CallOutcome => ({ observation, error: true });

/** Of a tool that streams, the last value. */
async function resultOf(returned: unknown): Promise<string> {
  let value = await returned;
  if (isRecord(value) && Symbol.asyncIterator in value) {
    for await (const part of value as AsyncIterable<unknown>) value = part;
  }
  try {
    const text = typeof value === "string" ? value : value === undefined ? "" : toJson(value);
    return text.trim() ? text : "The tool returned nothing.";
  } catch {
    // As a failure, the call would be made again.
    return "The tool ran, and returned something that JSON cannot hold.";
  }
}

async function execute(
  tool: ReadyTool,
  input: unknown,
  ids: { toolCallId: string; idempotencyKey: string },
  context: Context,
): Promise<CallOutcome> {
  const seconds = context.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const controller = new AbortController();
  const { signal } = controller;
  const late = (): void =>
    controller.abort(
      new Error(`It timed out after ${seconds} s, and may or may not have taken effect.`),
    );
  const timer = setTimeout(late, Math.min(seconds * 1000, MAX_TIMER_MS));
  const unfollow = followSignal(context.signal, () => controller.abort(context.signal.reason));
  try {
    const observation = await new Promise<string>((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      resultOf(tool.execute(input, { ...ids, abortSignal: signal })).then(resolve, reject);
    });
    return { observation };
  } catch (error) {
    context.signal.throwIfAborted();
    const failed = failure(`${tool.name} failed: ${messageOf(error)}`);
    return signal.aborted ? { ...failed, timedOut: true } : failed;
  } finally {
    clearTimeout(timer);
    unfollow();
  }
}

/** The input as the tool takes it, or why it cannot be used. */
async function readInput(
  { name, inputSchema, validate }: ReadyTool,
  input: unknown,
): Promise<{ value: unknown } | { problem: string }> {
  if (!isRecord(input)) {
    const hint = typeof input === "string" && hasLostBackslash(input);
    return {
      problem: `The input of ${name} must be one JSON object${hint ? ", with each backslash written twice" : ""}: ${toJson(inputSchema)}`,
    };
  }
  try {
    // A copy, as a tool that changed its input would change the journaled conversation.
    const validation = await validate(structuredClone(input));
    if (!("issues" in validation)) return validation;
    return { problem: `The input of ${name} is wrong:\n${listIssues(validation.issues)}` };
  } catch (error) {
    return { problem: `${name} failed: ${messageOf(error)}` };
  }
}

/** Drawn once for a run and those within it. Its id would not do: another store may have the same. */
function saltOf({ all }: RunEffects, context: Context): Promise<unknown> {
  const kind = "call-salt";
  const draw = (): unknown =>
    all().find((each) => each.kind === kind)?.value ?? crypto.randomUUID();
  return context.oncePerRun(kind, draw, kind);
}

/** A person's word on the call with this key, which is asked for once in a run. Unset if it needs none. */
async function decisionOn(
  tool: ReadyTool,
  { id, input }: ToolCall,
  value: unknown,
  key: string,
  { all }: RunEffects,
  context: Context,
): Promise<Decision | undefined> {
  const { needsApproval } = tool;
  if (!needsApproval) return undefined;
  const name = `decision-${key}`;
  const decide = async (inner: Context): Promise<Decision | undefined> => {
    const earlier = all().find((each) => each.value && each.key.endsWith(`/${name}`));
    if (earlier) return earlier.value as Decision;
    // Journaled, so that no other answer after the wait can overrule the person.
    if (!(await inner.effect("needed", undefined, () => needsApproval(value, id)))) return;
    const request = { output: input, hasState: false, call: { tool: tool.name, key } };
    const waits = `The call ${tool.name} ${toJson(input)} waits for a person's approval.`;
    for (let number = 1, message = waits; ; number++) {
      const answer = await askPerson(inner, `approval-${number}`, request, redact(message));
      const read = answer.decision === "correct" && (await readInput(tool, answer.output));
      if (!read || "value" in read) return answer;
      message = `The correction cannot be used. ${read.problem}\n${waits}`;
    }
  };
  return context.effect(name, undefined, decide);
}

/** A failure is returned as the observation. It throws only to stop the run. */
export async function callTool(
  call: ToolCall,
  { tools, effects, steps, maxChars }: Caller,
  context: Context,
): Promise<AgentStep> {
  const { id, name, input } = call;
  const step = ({ observation: text, ...marks }: CallOutcome): AgentStep => {
    const note = `\n(Shortened from ${text.length} characters. Ask for less to see the rest.)`;
    const observation = clip(redact(text), maxChars) + (text.length > maxChars ? note : "");
    return { action: name, input, observation, ...marks };
  };
  const tool = tools.find((each) => each.name === name);
  const names = tools.map((each) => each.name).join(", ");
  if (!tool) return step(failure(`There is no tool "${name}". The tools are: ${names}.`));
  if (!tool.readOnly && !context.allowWrites) throw writeRefused(name);

  const isSame = (each: AgentStep): boolean => isSameCall(each, name, input);
  const made = writesAmong(effects.all(), { [name]: { readOnly: tool.readOnly } }).filter(isSame);
  const stored = made.filter((write) => write.timedOut || !steps.includes(write));
  const repeats = steps.filter((each) => each.earlier && isSame(each));
  const found = stored[repeats.length] ?? stored.at(-1);
  if (found) return { ...asEarlier(found), observation: `${found.observation}\n${NOT_RUN_AGAIN}` };

  const read = await readInput(tool, input);
  if ("problem" in read) return step(failure(read.problem));
  const idempotencyKey = hash([await saltOf(effects, context), name, input, made.length]);
  const run = (value: unknown): Promise<CallOutcome> =>
    execute(tool, value, { toolCallId: id, idempotencyKey }, context);
  const answer = await decisionOn(tool, call, read.value, idempotencyKey, effects, context);
  if (answer?.decision === "reject")
    return step(failure(`A person refused this call, so it was not run: ${answer.reason}`));
  if (answer?.decision !== "correct") return step(await run(read.value));

  const corrected = await readInput(tool, answer.output);
  const outcome = "value" in corrected ? await run(corrected.value) : failure(corrected.problem);
  const observation = `A person changed the input to ${toJson(answer.output)}.\n${outcome.observation}`;
  return { ...step({ ...outcome, observation }), input: answer.output, proposed: input };
}
