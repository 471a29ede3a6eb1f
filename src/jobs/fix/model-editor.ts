import { lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf } from "../../core/errors.js";
import { CUT_OFF } from "../../core/run.js";
import { estimateTokens } from "../../core/text.js";
import { readGiveUp } from "../../prompts/answer.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { giveUpOffer } from "../../prompts/experience.js";
import { toMessages } from "../../prompts/prompt.js";
import { TermIndex } from "../../search/term-index.js";
import { termsOf } from "../../search/terms.js";
import type { Editor } from "./actor.js";
import { applyEdits } from "./edits.js";
import { isProtectedTest } from "./protection.js";
import { readEdits } from "./read-edits.js";

const MAX_FILE_BYTES = 300_000;
const MAX_FILES = 8;
const MAX_FILE_TOKENS = 16_000;
/** A model with less room is taken for a small one, which copies tests and garbles edits. */
const SMALL_ROOM_TOKENS = 10_000;
/** A model that rewrites a longer file tends to leave parts of it out. */
const REWRITABLE_LINES = 150;
/** Lock files and bundles are noise, and the rest may hold secrets. */
const NEVER_SHOWN =
  /(^|\/)(package-lock\.json|[^/]*\.(lock|min\.js|map|svg|pem|key)|pnpm-lock\.yaml|\.env[^/]*|\.npmrc)$/;

const FORM = `Reply with edits in this form, each SEARCH text copied exactly from its file (or empty, for a new file):

path/of/file
<<<<<<< SEARCH
old lines
=======
new lines
>>>>>>> REPLACE`;

interface File {
  path: string;
  text: string;
}

const codeTerms = (text: string): string[] =>
  termsOf(text.replace(/([a-z])([A-Z])/g, "$1 $2")).filter((term) => /^\D../.test(term));

/** Best first: by the words that they share with the goal and the log, and by being named in those. */
function relevantFiles(root: string, paths: readonly string[], about: string): File[] {
  const index = new TermIndex();
  const readable = paths.filter((path) => {
    const stats = lstatSync(join(root, path));
    const text =
      stats.isFile() && stats.size <= MAX_FILE_BYTES
        ? readFileSync(join(root, path), "utf8")
        : "\0";
    if (!text.includes("\0")) index.add(codeTerms(`${path} ${text}`));
    return !text.includes("\0");
  });
  const weights = readable.map(() => 0);
  index.search(codeTerms(about), (entry, { weight, size }) => {
    weights[entry] = weight * size ** 0.25; // source files are long, and no less relevant for it
  });
  const top = weights.reduce((a, b) => Math.max(a, b), 0) || 1;
  const ranked = (named: string): { path: string; score: number }[] =>
    readable
      .map((path, entry) => {
        const stem = basename(path).replace(/\.\w+$/, "");
        const isDistinctive = stem.length > 2 && !/^(index|main|mod)$/.test(stem);
        const bonus = about.includes(path) ? 1 : isDistinctive && named.includes(stem) ? 0.6 : 0;
        return { path, score: (weights[entry] as number) / top + bonus };
      })
      .sort((a, b) => b.score - a.score);
  const read = ({ path }: { path: string }): File => ({
    path,
    text: readFileSync(join(root, path), "utf8").replaceAll("\r\n", "\n"),
  });
  // A failing test names itself, and its imports name what is at fault.
  const imports = ranked(about)
    .slice(0, 2)
    .flatMap((file) => read(file).text.match(/^.*\b(import|require|use|include)\b.*$/gm) ?? []);
  return ranked(`${about} ${imports}`)
    .filter(({ score }, rank) => score > 0.2 || rank < 2)
    .slice(0, MAX_FILES)
    .map(read);
}

/** The part of a long file around the line that shares most terms with `about`. */
function mostRelevantPart({ path, text }: File, about: string, tokens: number): File {
  const terms = new Set(codeTerms(about));
  const lines = text.split("\n");
  const size = Math.max(1, Math.floor((lines.length * tokens) / estimateTokens(text)));
  const hits = lines.map((line) => codeTerms(line).filter((term) => terms.has(term)).length ** 2);
  const centre = hits.indexOf(hits.reduce((a, b) => Math.max(a, b)));
  const start = Math.max(0, Math.min(centre - (size >> 1), lines.length - size));
  return { path, text: `[…]\n${lines.slice(start, start + size).join("\n")}\n[…]` };
}

/** A model that is shown the relevant files, and edits them. `hidden` paths it is never shown. */
export function modelEditor(
  instructions: string | undefined,
  hidden: (path: string) => boolean,
): Editor {
  return async ({ input, place, paths: allPaths, guard, prompt }, context) => {
    const about = prompt
      .map((part) => (typeof part === "object" ? (part.text ?? "") : ""))
      .join("\n");
    const paths = (await allPaths()).filter((path) => !NEVER_SHOWN.test(path) && !hidden(path));
    const room = await context.promptRoom();
    const messages = toMessages(instructions, [...prompt, FORM], room / 2);
    const rest = estimateTokens(messages.map(({ content }) => content).join());
    let left = Math.min(MAX_FILE_TOKENS, room - rest);
    const shown: File[] = [];
    const rewritable: string[] = [];
    const isProtected = ({ path }: File): boolean => isProtectedTest(path, guard);
    for (const file of relevantFiles(place.root, paths, about)) {
      const fits = estimateTokens(file.text) <= (shown.length === 0 ? left * 0.7 : left);
      if ((!fits && left < 600) || (isProtected(file) && room < SMALL_ROOM_TOKENS)) continue;
      shown.push(fits ? file : mostRelevantPart(file, about, left / 2));
      left -= estimateTokens(shown.at(-1)?.text ?? "") + 20;
      if (fits && !isProtected(file) && file.text.split("\n").length <= REWRITABLE_LINES)
        rewritable.push(file.path);
    }

    const [only] = room < SMALL_ROOM_TOKENS && shown.length === 1 ? rewritable : [];
    const forms = only
      ? [`Write all of the corrected ${JSON.stringify(only)} in one code block, and nothing else.`]
      : [
          FORM,
          rewritable.length > 0 &&
            "Or, for a short file, give its path and then all of its new text in a code block.",
        ];
    const shownPaths = shown.map(({ path }) => path);
    const answer = await ask(context, {
      name: "edits",
      system: instructions,
      prompt: [
        giveUpOffer(input, 1),
        ...shown.map((file) => ({
          label: `File ${JSON.stringify(file.path)}${isProtected(file) ? ", whose tests you may only add to" : ""}`,
          text: file.text.trimEnd(),
          elastic: true,
        })),
        ...prompt,
        ...forms,
      ],
      onText: context.preview,
      read(reply): Reading<string | undefined> {
        if (reply.finish === "length") return { value: undefined };
        const defect = defectOf(reply);
        if (defect) return { unreadable: defect };
        return { value: reply.text };
      },
    });
    if (answer === undefined) return { failure: CUT_OFF };
    const gaveUp = readGiveUp(answer);
    if (gaveUp) return { gaveUp };
    const holdsFences = (path: string): boolean =>
      /\.(md|mdx)$/i.test(path) ||
      shown.some((file) => file.path === path && file.text.includes("```"));
    try {
      const edits = readEdits(answer, shownPaths, rewritable, holdsFences);
      if (edits.length === 0)
        return { failure: "The reply held no edit in the form that was asked for." };
      applyEdits(place.root, edits);
      return {};
    } catch (error) {
      return { failure: `No edit was made. ${messageOf(error)}` };
    }
  };
}
