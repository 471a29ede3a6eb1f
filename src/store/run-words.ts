// What a search of runs looks in. Case is folded here, as neither database does it beyond ASCII.
import { taskText } from "../prompts/chat.js";
import { plainText } from "../search/terms.js";
import { run, type Work } from "./sql.js";

/** Of a task's different words. */
const MAX_CHARS = 20_000;

/** A text's different words, as they are stored and sought. */
export function searchWords(text: string): string[] {
  const folded = text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ");
  return [...new Set(folded.split(/[\s\0]+/))].filter(Boolean);
}

export function* saveWords(n: number, runId: string, task: unknown): Work<void> {
  const text = `${runId} ${taskText(task)}`;
  // A word is also found without its accents.
  const words = searchWords(text)
    .flatMap((word) => (/^[ -~]*$/.test(word) ? word : [...new Set([word, plainText(word)])]))
    .join(" ")
    .slice(0, MAX_CHARS);
  yield* run(
    "INSERT INTO run_words SELECT n, ? FROM runs WHERE n = ? ON CONFLICT (run) DO NOTHING",
    words,
    n,
  );
}
