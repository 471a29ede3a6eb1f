import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { usageError } from "../core/errors.js";
import { under } from "../core/options.js";
import { checked, type Rule } from "../core/rules.js";

// Loaded on demand: the detector takes about 140 ms to start, and UTF-8 needs neither library.
const require = createRequire(import.meta.url);
const jschardet = (): typeof import("jschardet") => require("jschardet");
export const iconv = (): typeof import("iconv-lite") => require("iconv-lite");

/** Without this list, short Windows-1252 files are taken for other encodings. */
const detectEncodings = ["utf-16", "utf-16le", "utf-16be", "cp1252", "gb18030", "cp932"];

const ENCODING: Rule = [
  "the name of an encoding, such as windows-1252 or shift_jis",
  (name) => typeof name === "string" && iconv().encodingExists(name),
];
export const ENCODING_OPTIONS = under("Files", {
  encoding: {
    rule: ENCODING,
    flag: "--encoding NAME",
    help: "the encoding of text files that are not Unicode (default: a guess)",
  },
});

/** The command sets it once, for every file that it reads. */
export const defaults: { encoding?: string } = {};

export const chosenEncoding = (given = defaults.encoding): string | undefined =>
  given === undefined ? given : checked<string>(given, ENCODING, "encoding");

export const warn = (message: string): void =>
  process.emitWarning(message, "ReflexionEncodingWarning");

/** Valid UTF-8 and a byte-order mark outrank the encoding that was chosen. A guess gets a notice. */
export function encodingOf(bytes: Buffer, name: string, chosen?: string, onNotice = warn): string {
  // ASCII in UTF-16 is valid UTF-8 too, with a zero between its letters.
  if (isUtf8(bytes) && !(bytes.includes(0) && /\0[^\0]\0/.test(`${bytes}`))) return "UTF-8";
  if (chosen && !/^(fffe|feff|efbbbf)/.test(bytes.toString("hex", 0, 3))) return chosen;
  const guess = jschardet().detect(bytes, { detectEncodings }).encoding ?? "Windows-1252";
  // Other text with a zero byte is no text, and "UTF-16" is named only by its mark.
  if (guess !== "UTF-16" && (/^utf/i.test(guess) || !bytes.includes(0)))
    onNotice(`${name} was read as ${guess}. If that is wrong, give --encoding.`);
  return guess;
}

/**
 * Decodes one file, given whole or in pieces of whole lines, to text with `\n` line endings.
 * The first piece that is not UTF-8 sets the encoding of the rest.
 */
export function textDecoder(
  name: string,
  chosen?: string,
  onNotice = warn,
): (bytes: Buffer) => string {
  let encoding = "UTF-8";
  return (bytes) => {
    if (encoding === "UTF-8") encoding = encodingOf(bytes, name, chosen, onNotice);
    const text =
      encoding === "UTF-8" ? new TextDecoder().decode(bytes) : iconv().decode(bytes, encoding);
    if (text.includes("\0") || text.startsWith("%PDF-"))
      throw usageError(`${name} is not a text file. Save it as plain text, or give --encoding.`);
    return text.replace(/\r\n?/g, "\n");
  };
}
