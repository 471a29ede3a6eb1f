export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export type JsonSchema = Record<string, unknown>;

export interface ModelRequest {
  /** Ends on a user turn. */
  messages: readonly Message[];
  /** Asks the provider for JSON of this shape. Not every provider obeys: validate the reply. */
  schema?: JsonSchema;
  temperature?: number;
  seed?: number;
  maxOutputTokens?: number;
}

export interface Reply {
  /** The answer, without the model's reasoning. */
  text: string;
  reasoning?: string;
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
