export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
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
  /** Asks the provider for JSON of this shape. Not every provider obeys: validate the reply. */
  schema?: JsonSchema;
  /** Only for a model that `takesTools`. */
  tools?: readonly ToolSpec[];
  /** The reply may end before any of these, which saves tokens. Not every provider obeys. */
  stop?: readonly string[];
  temperature?: number;
  seed?: number;
  maxOutputTokens?: number;
}

export interface Reply {
  /** The answer, without the model's reasoning. */
  text: string;
  reasoning?: string;
  toolCalls?: ToolCall[];
  /** The provider's own data, such as signed reasoning, which it wants back with the tools' results. */
  echo?: unknown;
  finish: "stop" | "length" | "refusal";
  /** Absent where the provider did not say. */
  inputTokens?: number;
  outputTokens?: number;
}

/** How a model's work is stopped and watched. */
export interface ModelControls {
  signal: AbortSignal;
  /** For one try of one call. */
  timeoutSeconds?: number;
  onText?(text: string): void;
  /** The call starts over: text delivered so far is void. */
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
}

export interface Model {
  /** `provider:name` */
  readonly id: string;
  readonly price?: Price;
  /** In tokens, prompt and reply together; undefined where it is not known. */
  contextWindow?(controls: ModelControls): Promise<number | undefined>;
  /** Whether it has native tool calls. Without this method, it has none. */
  takesTools?(controls: ModelControls): Promise<boolean>;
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
