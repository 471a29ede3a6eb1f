import { type FileHandle, open, readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, usageError } from "../../core/errors.js";
import type { ModelControls } from "../../core/model.js";
import { ggufHeader, type Metadata, padding, type TensorInfo } from "./gguf.js";
import { F32, type Format, Q4_0, Q8_0, quantise, sizeIn } from "./quantise.js";

export const SOURCE_FILES = ["tokenizer.json", "tokenizer_config.json", "model.safetensors"];

/** Smaller models lose too much at four bits, and are quick anyway. */
const Q4_FROM_BYTES = 2e9;

interface Config {
  model_type?: string;
  architectures?: string[];
  rope_scaling?: unknown;
  vocab_size: number;
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  max_position_embeddings: number;
  rms_norm_eps: number;
  rope_theta: number;
  bos_token_id: number;
  eos_token_id: number;
}

interface Stored {
  dtype: string;
  shape: number[];
  data_offsets: [start: number, end: number];
}

const TENSOR_NAMES: Record<string, string> = {
  embed_tokens: "token_embd",
  lm_head: "output",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};

async function readJson<T>(folder: string, file: string): Promise<T> {
  try {
    return JSON.parse(await readFile(join(folder, file), "utf8"));
  } catch (error) {
    throw usageError(
      `${folder} is not a whole model: ${file} is unreadable (${messageOf(error)}).`,
    );
  }
}

/** Refuses, by name, what the converter would get wrong. Needs only `config.json`. */
export async function readConfig(folder: string): Promise<Config> {
  const config = await readJson<Config>(folder, "config.json");
  const { model_type: type, vocab_size: vocabulary, rope_scaling: scaling } = config;
  if (type === "llama" && vocabulary === 49_152 && !scaling) return config;
  throw usageError(
    `Only SmolLM2-style models can be converted, and this is ${config.architectures?.[0] ?? type} with ${vocabulary} tokens. Name a GGUF file of it instead: local:OWNER/REPOSITORY/FILE.gguf.`,
  );
}

/** Converts a SmolLM2-style safetensors folder to a GGUF file, one tensor at a time. */
export async function convert(folder: string, to: string, controls: ModelControls): Promise<void> {
  const config = await readConfig(folder);
  const metadata = await metadataOf(folder, config);
  const source = await open(join(folder, "model.safetensors")).catch(() => {
    throw usageError(`${folder} has no model.safetensors. Name a GGUF file instead.`);
  });
  const target = await open(`${to}.part`, "w");
  try {
    const totalBytes = (await source.stat()).size;
    const headerBytes = Number((await readBytes(source, 0, 8)).readBigUInt64LE());
    const { __metadata__: _, ...index } = JSON.parse(`${await readBytes(source, 8, headerBytes)}`);
    const format = totalBytes >= Q4_FROM_BYTES ? Q4_0 : Q8_0;
    const tensors = Object.entries<Stored>(index).map(([name, stored]) =>
      plan(name, stored, format),
    );
    await target.writeFile(ggufHeader(metadata, tensors));

    let bytes = 8 + headerBytes;
    for (const { name, stored, format } of tensors) {
      controls.signal.throwIfAborted();
      const [start, end] = stored.data_offsets;
      const raw = await readBytes(source, 8 + headerBytes + start, end - start);
      const heads = name.includes("attn_q")
        ? config.num_attention_heads
        : config.num_key_value_heads;
      const values = widen(raw, stored.shape, /attn_[qk]\./.test(name) ? heads : undefined);
      const data = quantise(format, values);
      await target.writeFile(Buffer.concat([data, padding(data.length)]));
      bytes += raw.length;
      controls.onProgress?.({ label: "Converting the model", bytes, totalBytes });
    }
    await target.sync();
  } finally {
    await Promise.all([source.close(), target.close()]);
  }
  await rename(`${to}.part`, to);
}

async function readBytes(file: FileHandle, position: number, length: number): Promise<Buffer> {
  if (position + length > (await file.stat()).size) {
    throw usageError("model.safetensors is damaged or incomplete. Download it again.");
  }
  return (await file.read(Buffer.allocUnsafeSlow(length), 0, length, position)).buffer;
}

function plan(
  from: string,
  stored: Stored,
  usual: Format,
): TensorInfo & { stored: Stored; format: Format } {
  const [, layer, part = ""] = /(?:layers\.(\d+)\..*?)?(\w+)\.weight$/.exec(from) ?? [];
  const name = TENSOR_NAMES[part];
  if (!name || stored.dtype !== "BF16") {
    throw usageError(`The tensor ${from} (${stored.dtype}) cannot be converted. Name a GGUF file.`);
  }
  const { shape } = stored;
  const format = shape.length === 1 ? F32 : layer === undefined ? Q8_0 : usual;
  return {
    name: `${layer === undefined ? "" : `blk.${layer}.`}${name}.weight`,
    shape,
    code: format.code,
    bytes: sizeIn(
      format,
      shape.reduce((a, b) => a * b),
    ),
    stored,
    format,
  };
}

/**
 * bf16, the top half of a float32, to float32. With `heads`, the two halves of each head's rows are
 * interleaved, as llama.cpp rotates neighbouring pairs where the source rotates halves.
 */
function widen(raw: Buffer, [rows = 1, columns = 1]: number[], heads?: number): Float32Array {
  const halves = new Uint16Array(raw.buffer, raw.byteOffset, raw.length / 2);
  const words = new Uint32Array(halves.length);
  const perHead = heads ? rows / heads : 1;
  for (let row = 0; row < rows; row++) {
    const inHead = row % perHead;
    const from = (row - inHead + (inHead >> 1) + (inHead % 2) * (perHead / 2)) * columns;
    for (let column = 0; column < columns; column++) {
      words[row * columns + column] = (halves[from + column] as number) << 16;
    }
  }
  return new Float32Array(words.buffer);
}

async function metadataOf(folder: string, config: Config): Promise<Metadata> {
  const { model, added_tokens: added } = await readJson<{
    model: { vocab: Record<string, number>; merges: (string | string[])[] };
    added_tokens: { id: number; special: boolean }[];
  }>(folder, "tokenizer.json");
  const chat = await readJson<{ chat_template?: string }>(folder, "tokenizer_config.json");
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const control = new Set(added.filter(({ special }) => special).map(({ id }) => id));
  return {
    "general.architecture": "llama",
    "general.quantization_version": 2,
    "llama.vocab_size": config.vocab_size,
    "llama.block_count": config.num_hidden_layers,
    "llama.context_length": config.max_position_embeddings,
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.attention.head_count": config.num_attention_heads,
    "llama.attention.head_count_kv": config.num_key_value_heads,
    "llama.attention.layer_norm_rms_epsilon": { float: config.rms_norm_eps },
    "llama.rope.freq_base": { float: config.rope_theta },
    "llama.rope.dimension_count": config.hidden_size / config.num_attention_heads,
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": tokens.map((_, id) => (control.has(id) ? 3 : 1)),
    "tokenizer.ggml.merges": model.merges.map((pair) => [pair].flat().join(" ")),
    "tokenizer.ggml.bos_token_id": config.bos_token_id,
    "tokenizer.ggml.eos_token_id": config.eos_token_id,
    "tokenizer.ggml.add_bos_token": false,
    ...(chat.chat_template && { "tokenizer.chat_template": chat.chat_template }),
  };
}
