import { writeRefused } from "../../agents/tools.js";
import { isSameCall, NOT_RUN_AGAIN, writesSection } from "../../agents/writes.js";
import type { Brief, Document } from "../../core/brief.js";
import { parseJson } from "../../core/codec.js";
import { defineCritic, traitsOf } from "../../core/critic-traits.js";
import { ReflexionError, usageError } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import type { AiSdkModel, Message, Model, Reply, ToolCall } from "../../core/model.js";
import type { Result } from "../../core/result.js";
import type { Actor, Awaitable, Context, Critic, Submission } from "../../core/roles.js";
import { checkFields, FUNCTION, type Rule, TEXT } from "../../core/rules.js";
import { toJson } from "../../core/text.js";
import { type Act, attempt, giveUp } from "../../core/trial.js";
import type { Judgement } from "../../core/verdict.js";
import { rubric } from "../../critics/rubric.js";
import { type Validator, validatorFor } from "../../critics/schema.js";
import { fromAiSdk, translate } from "../../models/ai-sdk.js";
import { LONGEST_CALL_SECONDS, retrier } from "../../models/retry.js";
import { defectOf } from "../../prompts/ask.js";
import { toMessage } from "../../prompts/chat.js";
import { advice, failures } from "../../prompts/experience.js";
import { examplesSection, type Prompt, toMessages } from "../../prompts/prompt.js";
import { type AgentStep, describeAction } from "../../prompts/trajectory.js";
import { readTyped } from "../../roles/typed-output.js";
import { sharedDocuments } from "../../run/brief.js";
import { SOLVE_OPTIONS, type SolveOptions } from "../../run/options.js";
import { solve } from "../../solve.js";
import {
  asStream,
  type CallOptions,
  type Generated,
  replyOf,
  stepsIn,
  textOf,
  usageOf,
  withText,
} from "./protocol.js";

const CALLERS_OWN = [
  "model",
  "actor",
  "instructions",
  "stepByStep",
  "draft",
  "firstTrial",
  "runId",
  "signal",
  "schema",
  "inputSchema",
  "template",
  "escalateTo",
  "maxError",
] as const;

const NAMES: Rule = [
  "a list of tool names",
  (value) => Array.isArray(value) && value.every(TEXT[1]),
];

/** What the middleware's critic is given. */
export interface MiddlewareSubmission extends Submission<string, string> {
  /** Set if the call asked for JSON: the output, parsed and matching the call's schema. */
  object?: unknown;
}

/** The model, its prompt and its settings are the wrapped call's. */
export interface MiddlewareOptions
  extends Omit<SolveOptions<string, string>, (typeof CALLERS_OWN)[number] | "critic"> {
  /** By default a model that judges by the task. */
  critic?: (submission: MiddlewareSubmission, context: Context) => Awaitable<Judgement>;
  /** Judges each tool call before it runs. If one fails, none runs, and the model gets the feedback. */
  toolCritic?: Critic<string, ToolCall>;
  /** The names of the tools that change nothing, and so may be called again in a retry. */
  readOnly?: readonly string[];
}

/** Fits `wrapLanguageModel` of AI SDK 6 and 7. */
export interface ReflexionMiddleware {
  readonly specificationVersion: "v3";
  wrapGenerate(call: { params: object; model: AiSdkModel }): Promise<never>;
  wrapStream(call: { params: object; model: AiSdkModel }): Promise<never>;
}

/** No draft passed. The best of them is in `result`. */
export class NotPassedError extends Error {
  override readonly name: string = "NotPassedError";

  constructor(
    readonly result: Result<string>,
    options?: ErrorOptions,
  ) {
    super(`No output passed (${result.stopReason}). ${result.message}`, options);
  }
}

/** What the wrapped model last gave, which is the caller's and stays out of the journal. */
interface Latest {
  response?: Generated;
  /** Where we put a message of our own within the prompt, if we did. */
  insertedAt?: number;
  cause?: unknown;
}

/** The prompt as our journal and critics see it: its text. */
function transcriptOf({ prompt }: CallOptions): Message[] {
  return prompt.map(({ role, content }) => ({
    role: role === "tool" ? "user" : role,
    content: textOf(content),
  }));
}

/** The user's own call, with the messages that we added to its prompt. */
function wrapped(model: AiSdkModel, paramsNow: () => CallOptions, latest: Latest): Model {
  const { id } = fromAiSdk(model);
  const retry = retrier(id);
  return {
    id,
    generate: ({ messages, temperature, seed, maxOutputTokens }, controls) =>
      retry(
        { ...controls, timeoutSeconds: controls.timeoutSeconds ?? LONGEST_CALL_SECONDS },
        async ({ signal }) => {
          const params = paramsNow();
          const theirs = [...params.prompt];
          const prompt = messages.map(
            ({ role, content }, at) =>
              (at !== latest.insertedAt && theirs.shift()) || {
                role,
                content: [{ type: "text", text: content }],
              },
          );
          const call = {
            ...params,
            prompt,
            temperature: temperature ?? params.temperature,
            seed: seed ?? params.seed,
            maxOutputTokens: maxOutputTokens ?? params.maxOutputTokens,
            abortSignal: signal,
          };
          try {
            latest.response = (await model.doGenerate(call as never)) as Generated;
            return replyOf(latest.response);
          } catch (error) {
            latest.cause = error;
            throw translate(id, error);
          }
        },
      ),
  };
}

/** Set if the call asks for JSON. A schema that we cannot read is left to the SDK. */
async function validatorOf({ responseFormat }: CallOptions): Promise<Validator | undefined> {
  if (responseFormat?.type !== "json") return undefined;
  return validatorFor(responseFormat.schema ?? {}).catch(() => validatorFor({}));
}

/** The feedback on the first call that fails. Each is a nested run, whose critic has the critic's model. */
async function objectionTo(
  calls: readonly ToolCall[],
  critic: Critic<string, ToolCall>,
  { task, documents, instructions }: Brief<string>,
  parent: Context,
): Promise<string | undefined> {
  for (const [index, call] of calls.entries()) {
    const options = {
      parent,
      runId: `tool-${index + 1}`,
      documents,
      instructions,
      critic,
      draft: call,
    };
    const { trials, message } = await solve<string, ToolCall>(task, {
      ...options,
      strategy: "single",
    });
    const verdict = trials[0]?.verdict;
    if (verdict?.status === "passed") continue;
    if (verdict?.status === "failed")
      return `The call to ${call.name} was not run. ${verdict.feedback}`;
    throw new ReflexionError(
      "unjudged",
      `The call to ${call.name} could not be judged. ${message}`,
    );
  }
  return undefined;
}

async function generate(
  model: AiSdkModel,
  params: CallOptions,
  { toolCritic, readOnly = [], critic = rubric(), ...options }: MiddlewareOptions,
): Promise<Generated> {
  const messages = transcriptOf(params);
  const asked = messages.findLastIndex((_, index) => params.prompt[index]?.role === "user");
  const documents = params.prompt.flatMap((turn, index): Document[] => {
    // The wrapped model gets every file as it was given, whether or not a critic can be shown it.
    const { attachments = [] } = toMessage(turn, () => {});
    const text = index === asked ? "" : textOf(turn.content);
    return [
      ...(text && turn.role !== "system" ? [{ name: `Message of the ${turn.role}`, text }] : []),
      ...attachments.map((attachment) => ({ name: attachment.name, text: "", attachment })),
    ];
  });
  const responses: Generated[] = [];
  const latest: Latest = {};
  let toolStep: Generated | undefined;
  let cacheWrite: number | undefined;
  const validator = await validatorOf(params);
  // What has run since the user's last message: in earlier steps, and by the provider in our trials.
  const parts = params.prompt
    .slice(asked + 1)
    .flatMap(({ content }) => (typeof content === "string" ? [] : content));
  const inEarlierSteps = stepsIn(parts);
  const byProvider: AgentStep[] = [];
  const isWrite = ({ action, error }: AgentStep): boolean => !error && !readOnly.includes(action);
  // The provider's tools run before we see the call, so the only way to stop a repeat is to withdraw them.
  const paramsNow = (): CallOptions => {
    const ranBefore = parts.some(
      ({ providerExecuted, toolName = "" }) => providerExecuted && !readOnly.includes(toolName),
    );
    const isRetry = latest.response !== undefined;
    if (!isRetry || !(ranBefore || byProvider.some(isWrite))) return params;
    const tools = params.tools?.filter(
      ({ type, name }) => type === "function" || readOnly.includes(name),
    );
    return { ...params, tools, toolChoice: undefined };
  };

  const actor: Actor<string, string> = async (input, context) => {
    const examples = examplesSection(input.examples);
    const learned = [
      ...advice(input),
      ...examples,
      examples.length > 0 &&
        "Reply to my next message in the same form as those right answers, and add nothing.",
    ];
    const answer = async (name: string, writes: AgentStep[]): Promise<Reply> => {
      const room = await context.promptRoom();
      const ours = (prompt: Prompt): Message[] =>
        toMessages(undefined, prompt, room).filter(({ content }) => content);
      // What memory gives goes before the user's message, so that their input stays last.
      const [before, at] = [ours(learned), Math.max(0, asked)];
      latest.insertedAt = before.length > 0 ? at : undefined;
      const after = ours([...writesSection(writes), ...failures(input)]);
      const reply = await context.generate(name, {
        messages: [...messages.toSpliced(at, 0, ...before), ...after],
      });
      byProvider.push(...stepsIn((latest.response as Generated).content));
      return reply;
    };
    // In the first trial, a repeat is the model's own wish and no retry's doing.
    const repeatsIn = ({ toolCalls = [] }: Reply): AgentStep[] =>
      inEarlierSteps.filter(
        (step) =>
          context.trial > 1 &&
          isWrite(step) &&
          toolCalls.some(({ name, input }) => isSameCall(step, name, input)),
      );
    let reply = await answer("answer", byProvider.filter(isWrite));
    if (repeatsIn(reply).length > 0)
      reply = await answer("answer-again", [...inEarlierSteps, ...byProvider].filter(isWrite));
    const response = latest.response as Generated;
    responses[context.trial] = response;
    const trace = [...inEarlierSteps, ...byProvider];
    const end = (output: string, failure?: string): Act<string> =>
      attempt(output, { ...(trace.length > 0 && { trace }), ...(failure && { failure }) });
    // The calls of a reply that did not finish may be cut short too.
    if (reply.toolCalls && reply.finish === "stop") {
      const write = reply.toolCalls.find(({ name }) => !readOnly.includes(name));
      if (write && !context.allowWrites) throw writeRefused(write.name);
      const [repeat] = repeatsIn(reply);
      const failure = repeat
        ? `${describeAction(repeat)} gave: ${repeat.observation}\n${NOT_RUN_AGAIN}`
        : toolCritic && (await objectionTo(reply.toolCalls, toolCritic, input, context));
      const calls = reply.toolCalls.map(({ name, input }) => `${name}(${toJson(input)})`);
      if (failure) return end(calls.join("\n"), failure);
      // No critic has seen the text beside the calls.
      toolStep = withText(response, "");
      return giveUp("The model called a tool. Its answer is judged in a later step.");
    }
    const defect = defectOf(reply);
    if (defect) return end(reply.text, `The answer cannot be used: ${defect}.`);
    if (!validator) return end(reply.text);
    const { output, failure } = await readTyped(reply.text, validator);
    if (failure) return end(reply.text, failure);
    // The SDK parses the text itself, and would fail on a fence or on prose around the value.
    const json = hash(parseJson(reply.text)) === hash(output) ? reply.text : toJson(output);
    responses[context.trial] = withText(response, json);
    return end(json);
  };
  const withObject: Critic<string, string> = (submission, context) =>
    critic({ ...submission, ...(validator && { object: parseJson(submission.output) }) }, context);
  const result = await solve(messages[asked]?.content || "Answer the conversation.", {
    criticModel: model,
    reflectorModel: model,
    ...options,
    model: wrapped(model, paramsNow, latest),
    actor,
    critic: defineCritic(withObject, traitsOf(critic)),
    onEvent(event) {
      const written = event.type === "model-call" ? event.reply.cacheWriteTokens : undefined;
      if (written !== undefined) cacheWrite = (cacheWrite ?? 0) + written;
      options.onEvent?.(event);
    },
    instructions: messages
      .flatMap(({ role, content }) => (role === "system" ? content : []))
      .join("\n\n"),
    documents: [...sharedDocuments(options.documents), ...documents],
    signal: params.abortSignal,
  });

  params.abortSignal?.throwIfAborted();
  const response = result.status === "passed" ? responses[result.bestTrial ?? 0] : toolStep;
  if (!response) throw new NotPassedError(result, { cause: latest.cause });
  const { runId, status, basis, score, trials, usage } = result;
  const report =
    toolStep === response
      ? {}
      : { reflexion: { runId, status, basis, score, trials: trials.length } };
  return {
    ...response,
    usage: usageOf(usage, cacheWrite, responses.filter(Boolean)),
    providerMetadata: { ...response.providerMetadata, ...report },
  };
}

/**
 * Puts the loop around each call of a wrapped model. The caller gets a response that passed, or a
 * `NotPassedError`. A response that calls a tool is no answer yet: it goes through without its text.
 *
 * @example
 * ```ts
 * import { generateText, wrapLanguageModel } from "ai";
 * import { reflexionMiddleware } from "reflexion-ts/ai-sdk";
 *
 * declare const yours: Parameters<typeof wrapLanguageModel>[0]["model"];
 * const middleware = reflexionMiddleware({ critic: ({ output }) => output.length <= 280 });
 * const model = wrapLanguageModel({ model: yours, middleware });
 * await generateText({ model, prompt: "Announce the release" });
 * ```
 */
export function reflexionMiddleware(options: MiddlewareOptions = {}): ReflexionMiddleware {
  checkFields(options, { ...SOLVE_OPTIONS, toolCritic: FUNCTION, readOnly: NAMES });
  const refused = CALLERS_OWN.find((name) => name in options);
  if (refused)
    throw usageError(`The middleware takes no \`${refused}\`: the wrapped call decides that.`);
  const run = ({ model, params }: { params: object; model: AiSdkModel }): Promise<Generated> =>
    generate(model, params as CallOptions, options);
  return {
    specificationVersion: "v3",
    wrapGenerate: (call) => run(call) as Promise<never>,
    // Nothing is sent before it has passed.
    wrapStream: (call) => run(call).then(asStream) as Promise<never>,
  };
}
