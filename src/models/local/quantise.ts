const BLOCK_VALUES = 32;

export interface Format {
  /** GGML's number for the type. */
  code: number;
  blockBytes: number;
  /** Writes the 32 values from `start` as one block at `offset`. */
  writeBlock(values: Float32Array, start: number, out: Buffer, offset: number): void;
}

const float = new Float32Array(1);
const bits = new Uint32Array(float.buffer);

/** The bits of the nearest 16-bit float. */
export function toHalf(value: number): number {
  float[0] = value;
  const sign = ((bits[0] as number) >>> 16) & 0x8000;
  const magnitude = (bits[0] as number) & 0x7fffffff;
  if (magnitude < 0x38800000) return sign | Math.round(Math.abs(value) * 2 ** 24); // subnormal
  return sign | Math.min((magnitude - 0x38000000 + 0x1000) >>> 13, 0x7c00);
}

/** The value that is furthest from zero, with its sign. */
function extreme(values: Float32Array, start: number): number {
  let found = 0;
  for (let index = start; index < start + BLOCK_VALUES; index++) {
    const value = values[index] as number;
    if (Math.abs(value) > Math.abs(found)) found = value;
  }
  return found;
}

export const F32: Format = {
  code: 0,
  blockBytes: 4 * BLOCK_VALUES,
  writeBlock(values, start, out, offset) {
    out.set(new Uint8Array(values.buffer, values.byteOffset + start * 4, this.blockBytes), offset);
  },
};

/** A scale, then one signed byte a value. */
export const Q8_0: Format = {
  code: 8,
  blockBytes: 2 + BLOCK_VALUES,
  writeBlock(values, start, out, offset) {
    const scale = Math.abs(extreme(values, start)) / 127;
    const inverse = scale ? 1 / scale : 0;
    out.writeUInt16LE(toHalf(scale), offset);
    for (let index = 0; index < BLOCK_VALUES; index++) {
      out[offset + 2 + index] = Math.round((values[start + index] as number) * inverse);
    }
  },
};

/** A scale, then four bits a value: the first 16 in the low halves of the bytes, the rest above. */
export const Q4_0: Format = {
  code: 2,
  blockBytes: 2 + BLOCK_VALUES / 2,
  writeBlock(values, start, out, offset) {
    const scale = extreme(values, start) / -8;
    const inverse = scale ? 1 / scale : 0;
    out.writeUInt16LE(toHalf(scale), offset);
    for (let index = 0; index < 16; index++) {
      const low = Math.min(15, ((values[start + index] as number) * inverse + 8.5) | 0);
      const high = Math.min(15, ((values[start + index + 16] as number) * inverse + 8.5) | 0);
      out[offset + 2 + index] = low | (high << 4);
    }
  },
};

export function sizeIn(format: Format, count: number): number {
  return (count / BLOCK_VALUES) * format.blockBytes;
}

export function quantise(format: Format, values: Float32Array): Buffer {
  const out = Buffer.allocUnsafe(sizeIn(format, values.length));
  for (let start = 0, offset = 0; start < values.length; start += BLOCK_VALUES) {
    format.writeBlock(values, start, out, offset);
    offset += format.blockBytes;
  }
  return out;
}
