// Reads a scanned page with Tesseract and Poppler, if the user has installed them.
import { execFile } from "node:child_process";
import type { Run } from "./pdf-lines.js";

const DPI = 200;
/** Each language slows it, so with many installed only English is tried. */
const MAX_LANGUAGES = 4;

export const OCR_REMEDY = "For OCR, install tesseract-ocr and poppler-utils, and index it again.";

function run(program: string, args: string[], input?: Uint8Array): Promise<Buffer> {
  // Files are already read on all cores.
  const options = {
    encoding: "buffer" as const,
    maxBuffer: 2 ** 29,
    env: { ...process.env, OMP_THREAD_LIMIT: "1" },
  };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

let installed: Promise<string | undefined> | undefined;

/** As Tesseract takes them: `eng+deu`. Undefined if OCR is not installed. */
export function ocrLanguages(): Promise<string | undefined> {
  installed ??= Promise.all([run("tesseract", ["--list-langs"]), run("pdftoppm", ["-v"])]).then(
    ([listed]) => {
      const names = (`${listed}`.match(/^\w+$/gm) ?? []).filter((name) => name !== "osd");
      return names.length > MAX_LANGUAGES ? "eng" : names.join("+") || undefined;
    },
    () => undefined,
  );
  return installed;
}

/** The words of a page, where they stand. None if OCR is not installed. */
export async function recognise(pdf: Uint8Array, page: number): Promise<Run[]> {
  const languages = await ocrLanguages();
  if (!languages) return [];
  const image = await run(
    "pdftoppm",
    ["-gray", "-r", `${DPI}`, "-f", `${page}`, "-l", `${page}`, "-"],
    pdf,
  );
  const table = await run(
    "tesseract",
    ["stdin", "stdout", "--dpi", `${DPI}`, "-l", languages, "-c", "tessedit_create_tsv=1"],
    image,
  );
  let line = { y: 0, size: 1 };
  return `${table}`.split("\n").flatMap((row) => {
    const cells = row.split("\t");
    const [left = 0, top = 0, width = 0, height = 0] = cells
      .slice(6, 10)
      .map((pixels) => (72 * Number(pixels)) / DPI);
    // Level 4 is a line, and level 5 each word of it.
    if (cells[0] === "4") line = { y: top + height, size: 1.1 * height };
    const text = cells[0] === "5" ? cells[11]?.trim() : "";
    return text ? { text, left, right: left + width, ...line } : [];
  });
}
