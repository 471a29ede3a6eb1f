/** A picture or a PDF. */
export interface Attachment {
  name: string;
  /** Such as `image/png` or `application/pdf`. */
  mediaType: string;
  /** Its bytes, or an http(s) URL for the provider to fetch. */
  data: Uint8Array | string;
}

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  /** Of a user's turn. A model gets only those that it `takesAttachment`. */
  attachments?: readonly Attachment[];
  /** Of an assistant's turn. Each needs a `tool` message straight after it. */
  toolCalls?: readonly ToolCall[];
  /** Of an assistant's turn: its reply's `echo`. */
  echo?: unknown;
  /** Of a `tool` message: the call that it is the result of. */
  resultOf?: Pick<ToolCall, "id" | "name">;
}

export type JsonSchema = Record<string, unknown>;

/** A tool as a model is told of it. */
export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonSchema;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Text, if what the model wrote is not JSON. */
  input: unknown;
}

export interface ModelRequest {
  /** Ends on a user's turn, or a tool's. */
  messages: readonly Message[];
  /**
   * How many characters of the messages' content, from the start, are the same for every task. A
   * provider may keep what it has read of those.
   */
  constantLength?: number;
  /**
   * Asks the provider for JSON of this shape. Not every provider obeys: validate the reply. An
   * `enum` of strings asks it to choose one.
   */
  schema?: JsonSchema;
  /** Only for a model that `takesTools`. */
  tools?: readonly ToolSpec[];
  /** The reply may end before any of these, which saves tokens. Not every provider obeys. */
  stop?: readonly string[];
  temperature?: number;
  seed?: number;
  maxOutputTokens?: number;
}

/** What a provider counted. Each is absent where it did not say. */
export interface TokenCounts {
  /** All of the prompt, cached or not. */
  inputTokens?: number;
  /** Reasoning included. */
  outputTokens?: number;
  /** The part of the input that was read from the provider's cache. */
  cachedInputTokens?: number;
  /** The part of the input that was written to that cache. */
  cacheWriteTokens?: number;
}

export interface Reply extends TokenCounts {
  /** The answer, without the model's reasoning. */
  text: string;
  reasoning?: string;
  toolCalls?: ToolCall[];
  /** Of a choice: the model's probability for this option among those offered, if it gives one. */
  probability?: number;
  /** The provider's own data, such as signed reasoning, which it wants back with the tools' results. */
  echo?: unknown;
  finish: "stop" | "length" | "refusal";
}

/** How a model's work is stopped and watched. */
export interface ModelControls {
  signal: AbortSignal;
  /** Whose data the call is. What a model keeps of it may serve no other scope. */
  scope?: string;
  /** For one try of one call. */
  timeoutSeconds?: number;
  onText?(text: string): void;
  /** Receives the model's reasoning as it is written. */
  onThinking?(text: string): void;
  /** A try gave no reply and was probably billed. `text` is all that it wrote, for an estimate. */
  onFailedTry?(partial: TokenCounts & { text: string }): void;
  /** The call starts over: text delivered so far is void. It throws if the budget is spent. */
  onRetry?(message: string): void;
  onNotice?(message: string): void;
  onProgress?(progress: Progress): void;
}

/** A step of slow set-up, such as a download. */
export interface Progress {
  label: string;
  bytes: number;
  totalBytes: number;
}

/** Dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  /** For input that is read from the provider's cache. By default `input`. */
  cachedInput?: number;
  /** For input that is written to that cache. By default `input`. */
  cacheWrite?: number;
  /** The price of the whole of a call whose input is `above` this many tokens. */
  longPrompt?: Omit<Price, "longPrompt"> & { above: number };
}

export interface Model {
  /** `provider:name` */
  readonly id: string;
  readonly price?: Price;
  /** In tokens, prompt and reply together; undefined where it is not known. */
  contextWindow?(controls: ModelControls): Promise<number | undefined>;
  /** Whether it has native tool calls. Without this method, it has none. */
  takesTools?(controls: ModelControls): Promise<boolean>;
  /** Whether it can be sent this picture or PDF. Without this method, it takes none. */
  takesAttachment?(attachment: Attachment, controls: ModelControls): Promise<boolean>;
  generate(request: ModelRequest, controls: ModelControls): Promise<Reply>;
}

/** A language model of the AI SDK, version 5 or later. */
export interface AiSdkModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
  doStream(options: never): PromiseLike<unknown>;
}

/** A name such as `ollama:qwen3`, an AI SDK model, or your own `Model`. */
export type ModelLike = string | Model | AiSdkModel;
