/** Whole numbers are written as uint32, `{ float }` as float32, and lists of numbers as int32. */
export type Metadata = Record<
  string,
  string | number | boolean | { float: number } | string[] | number[]
>;

export interface TensorInfo {
  name: string;
  shape: readonly number[];
  /** GGML's number for its type. */
  code: number;
  bytes: number;
}

const ALIGNMENT = 32;
const TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };

export function padding(bytes: number): Buffer {
  return Buffer.alloc((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);
}

/** The header of a GGUF 3 file. Each tensor's data follows in this order, with its `padding`. */
export function ggufHeader(metadata: Metadata, tensors: readonly TensorInfo[]): Buffer {
  const parts: Uint8Array[] = [Buffer.from("GGUF")];
  const put = ({ buffer }: { buffer: ArrayBuffer }): number => parts.push(new Uint8Array(buffer));
  const u32 = (value: number): number => put(Uint32Array.of(value));
  const u64 = (value: number): number => put(BigUint64Array.of(BigInt(value)));
  const text = (value: string): void => {
    u64(Buffer.byteLength(value));
    parts.push(Buffer.from(value));
  };

  u32(3);
  u64(tensors.length);
  u64(Object.keys(metadata).length);
  for (const [key, value] of Object.entries(metadata)) {
    text(key);
    if (typeof value === "string") {
      u32(TYPES.string);
      text(value);
    } else if (typeof value === "number") {
      u32(TYPES.uint32);
      u32(value);
    } else if (typeof value === "boolean") {
      u32(TYPES.bool);
      put(Uint8Array.of(Number(value)));
    } else if (Array.isArray(value)) {
      u32(TYPES.array);
      u32(typeof value[0] === "string" ? TYPES.string : TYPES.int32);
      u64(value.length);
      for (const item of value) typeof item === "string" ? text(item) : u32(item);
    } else {
      u32(TYPES.float32);
      put(Float32Array.of(value.float));
    }
  }

  let offset = 0;
  for (const { name, shape, code, bytes } of tensors) {
    text(name);
    u32(shape.length);
    for (const size of shape.toReversed()) u64(size);
    u32(code);
    u64(offset);
    offset += bytes + padding(bytes).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, padding(header.length)]);
}
