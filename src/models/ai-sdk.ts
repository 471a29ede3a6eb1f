import { messageOf } from "../core/errors.js";
import type { AiSdkModel, Model, ModelControls, ModelRequest } from "../core/model.js";
import { translate } from "./ai-sdk-failure.js";
import { promptOf } from "./ai-sdk-prompt.js";
import { type Part, readReply, type Warning } from "./ai-sdk-reply.js";
import { fitsEnum, objectSchema, withChoice } from "./choice.js";
import type { Provider } from "./failure.js";
import { THINKING_LEVELS, type Thinking } from "./options.js";
import { HOSTED, isHosted, type Wanted } from "./providers.js";
import { droppingRefusedFields, type OptionalField } from "./refused-fields.js";
import { retrier, type Try } from "./retry.js";
import { closed } from "./schemas.js";

export { translate } from "./ai-sdk-failure.js";
export { knownFinish, type Part } from "./ai-sdk-reply.js";

export const idOf = ({ provider, modelId }: Pick<AiSdkModel, "provider" | "modelId">): string =>
  `${provider.replace(/\..*/, "")}:${modelId}`;

/** Any AI SDK model, called through the provider specification: the `ai` package is not needed. */
export function fromAiSdk(model: AiSdkModel, thinking?: Thinking): Model {
  return aiSdkAdapter({ provider: { id: idOf(model) }, thinking, modelFor: async () => model });
}

interface AdapterSource {
  provider: Provider;
  /** Names the server, for its rate limit. */
  server?: string;
  thinking?: Thinking;
  /** The package's own options for every call. */
  ownOptions?: object;
  modelFor(attempt: Try): Promise<AiSdkModel>;
}

const ABOUT_THINKING = /thinking|reasoning|effort/i;

/** What a call can do without, by the words of its notice. The first that an error names goes. */
const OPTIONAL: Record<string, OptionalField> = {
  // Claude's thinking is signed with all that came before it, and so is void once that is shortened.
  "earlier reasoning": { named: /bound to a different|invalid `?signature/i },
  temperature: {},
  seed: {},
  stop: {},
  schema: { named: /(response|output|output_config|text).format|schema/i },
  caching: { named: /cache_control|prompt_cache/ },
  "thinking off": { named: ABOUT_THINKING, becomes: "thinking low" },
  "thinking low": { named: ABOUT_THINKING },
  "thinking medium": { named: ABOUT_THINKING },
  "thinking high": { named: ABOUT_THINKING },
};

export function aiSdkAdapter(source: AdapterSource): Model {
  const { provider, server, ownOptions } = source;
  const { id } = provider;
  const [family = ""] = id.split(":");
  const name = id.slice(family.length + 1);
  const known = isHosted(family) ? HOSTED[family] : undefined;
  const cannotStop = source.thinking === "off" && known?.alwaysThinks?.test(name);
  const level = cannotStop ? "low" : source.thinking;
  const retry = retrier(id, server);
  const dropRefused = droppingRefusedFields(id, OPTIONAL);
  const told = new Set<string>();

  function callOptions(
    request: ModelRequest,
    kept: Record<string, unknown>,
    version: string,
  ): object {
    const { maxOutputTokens } = request;
    const messages = kept["earlier reasoning"]
      ? request.messages
      : request.messages.map((message) => ({ ...message, echo: undefined }));
    const tools = request.tools?.map((tool) => ({ type: "function", ...tool }));
    const thinking = THINKING_LEVELS.find((each) => kept[`thinking ${each}`]);
    const { schema, schemaKind } = enforceable(kept.schema ? request.schema : undefined);
    const hasReasoning = version >= "v4";
    const { call, ...own } =
      known?.options({
        name,
        thinking: hasReasoning ? undefined : thinking,
        caching: !kept.caching ? undefined : tools ? "all" : "marked",
        schema,
        schemaKind,
        tools,
        maxOutputTokens,
      }) ?? {};
    const mark = kept.caching ? known?.cacheMark?.(name) : undefined;
    return {
      prompt: promptOf(
        messages,
        version,
        mark && { length: request.constantLength ?? 0, providerOptions: { [family]: mark } },
      ),
      tools,
      maxOutputTokens,
      temperature: kept.temperature,
      seed: kept.seed,
      stopSequences: kept.stop,
      responseFormat: schema && { type: "json", schema },
      ...(hasReasoning && { reasoning: thinking === "off" ? "none" : thinking }),
      // Version 2 gives the provider's own word for the ending nowhere else.
      ...(version === "v2" && { includeRawChunks: true }),
      ...(known && { providerOptions: { [family]: { ...ownOptions, ...defined(own) } } }),
      ...call,
    };
  }

  function tellOnce({ onNotice }: ModelControls, subject: string, message: string): void {
    if (!onNotice || told.has(subject)) return;
    told.add(subject);
    onNotice(message);
  }

  return {
    id,
    takesTools: async () => true,
    takesAttachment: async ({ mediaType }) => known?.attachments(name).includes(mediaType) ?? true,
    generate(request, controls) {
      const { messages, schema, stop, temperature, seed } = request;
      const echoes = messages.flatMap(({ echo }) => echo ?? []);
      const wanted = {
        "earlier reasoning": echoes.length > 0 ? echoes : undefined,
        temperature,
        seed,
        stop,
        schema: objectSchema(schema, (options) => (known?.takesEnum ?? fitsEnum)(options, name)),
        caching: true,
        [`thinking ${level}`]: level && true,
      };
      const onWarning = (warning: Warning): void => tellOnce(controls, ...noticeOf(id, warning));
      if (cannotStop) tellOnce(controls, "off", `${id} cannot stop thinking: off is low.`);
      return dropRefused(wanted, controls, (kept) =>
        retry(controls, async (attempt) => {
          try {
            const model = await source.modelFor(attempt);
            const version = model.specificationVersion;
            if (level && !known && version < "v4") {
              const remedy = "Set it in the model's own provider options, or use AI SDK 7.";
              tellOnce(controls, "thinking", `${id} cannot be given \`thinking\`. ${remedy}`);
            }
            const options = { ...callOptions(request, kept, version), abortSignal: attempt.signal };
            const reading = { id, needsRawEnding: known?.needsRawEnding, onWarning };
            const parts = await partsOf(model, options as never);
            return withChoice(await readReply(parts, attempt, reading), schema);
          } catch (error) {
            throw translate(provider, error);
          }
        }),
      );
    },
  };
}

/** An undefined option would erase a default that the user gave the model. */
function defined(options: object): object {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

function enforceable(given: Wanted["schema"]): Pick<Wanted, "schema" | "schemaKind"> {
  if (!given) return {};
  const strict = closed(given, true);
  if (strict) return { schema: strict, schemaKind: "strict" };
  const schema = closed(given, false);
  return schema ? { schema, schemaKind: "closed" } : { schema: given, schemaKind: "open" };
}

function noticeOf(id: string, warning: Warning): [subject: string, message: string] {
  const { type = "", feature = warning.setting, details = warning.message } = warning;
  const said = details ?? `${feature ?? type} is not supported, and is left out`;
  return [feature ?? said, `${id}: ${said.replace(/\.$/, "")}.`];
}

/** Streams if it can: some models, test doubles above all, implement only `doGenerate`. */
async function partsOf(model: AiSdkModel, options: never): Promise<AsyncIterable<Part> | Part[]> {
  try {
    return ((await model.doStream(options)) as { stream: AsyncIterable<Part> }).stream;
  } catch (error) {
    const unable =
      typeof model.doStream !== "function" || /not implemented/i.test(messageOf(error));
    if (!unable) throw error;
  }
  const whole = (await model.doGenerate(options)) as Part & { content: Part[] };
  return [...whole.content, { ...whole, type: "finish" }];
}
