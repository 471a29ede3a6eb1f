import { createHash } from "node:crypto";
import {
  createReadStream,
  existsSync,
  readdirSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import { extname, join, resolve } from "node:path";
import { messageOf, usageError } from "../core/errors.js";
import type { ModelControls } from "../core/model.js";
import { ANYTHING, checkFields, FUNCTION, RUN_ID } from "../core/rules.js";
import { plural } from "../core/text.js";
import {
  type Embedder,
  type EmbedderLike,
  embedAll,
  hasLocalEmbedder,
  resolveEmbedder,
} from "../search/embedder.js";
import { plainText } from "../search/terms.js";
import type { Store } from "../store/store.js";
import { usableCores } from "../system/cores.js";
import { chosenEncoding, warn } from "../system/encoding.js";
import { fileProblem } from "../system/files.js";
import { isUnder, shownPath } from "../system/paths.js";
import type { Metadata } from "./blocks.js";
import { embedPassages } from "./embedding.js";
import { isText, READERS } from "./read.js";
import { ReadThread } from "./read-thread.js";
import { OCR_REMEDY, ocrLanguages } from "./readers/ocr.js";

const MAX_NAMED = 50;
/** Most Office files have some part that is not read, if only a logo. */
const MAX_PARTLY_READ = 10;
const MAX_FILE_BYTES = 256 * 1024 * 1024;
/** Raise it when a reader's output changes, so that every file is indexed again. */
const READER_VERSION = 4;

export interface IndexOptions {
  /** Only this scope then searches them. By default every scope does. */
  scope?: string;
  /**
   * It embeds every passage now. The default is the index's current embedder, or else `local` if its
   * runtime is installed; unless it is named, `local` embeds only what each search needs.
   */
  embedder?: EmbedderLike;
  /** Of text files that are not Unicode. By default it is guessed. */
  encoding?: string;
  signal?: AbortSignal;
  onProgress?(progress: { doing: "Reading" | "Embedding"; done: number; total: number }): void;
  onNotice?(message: string): void;
}

export interface IndexReport {
  /** Counts of files, by outcome. */
  indexed: number;
  unchanged: number;
  removed: number;
  failed: { file: string; reason: string }[];
  /** Files in the folders whose kind is not read. */
  skipped: string[];
  /** Pages that are pictures, from which no text was read. */
  unreadPages: { file: string; pages: number[] }[];
  /** What else was left out of files that were read, such as `hidden text` or `comments`. */
  unreadParts: { file: string; parts: string[] }[];
  /** Totals over the files that this call indexed. */
  pages: number;
  passages: number;
  embedder: string | null;
  /** The index's passages that are left for searches to embed as they need them. */
  unembedded: number;
}

/** Finds every file named in `roots`, and in folders the visible files of a supported kind. */
function findFiles(
  roots: readonly string[],
  fail: (path: string, reason: string) => void,
  skip: (path: string) => void,
): Map<string, Stats> {
  const files = new Map<string, Stats>();
  const folders = new Set<string>();
  const visit = (path: string, named: boolean): void => {
    const wanted = named || extname(path).toLowerCase() in READERS;
    try {
      const stats = statSync(path);
      if (stats.isFile() && wanted) files.set(path, stats);
      else if (stats.isFile()) skip(path);
      if (!stats.isDirectory() || folders.has(realpathSync(path))) return;
      folders.add(realpathSync(path));
      for (const name of readdirSync(path).sort())
        if (!/^(\.|~\$|node_modules$)/.test(name)) visit(join(path, name), false);
    } catch (error) {
      if (wanted || (error as NodeJS.ErrnoException).code === "EACCES")
        fail(path, `${fileProblem(error)}.`);
    }
  };
  for (const root of roots) if (existsSync(root)) visit(root, true);
  return files;
}

async function digestOf(path: string, version: string): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of createReadStream(path)) digest.update(chunk);
  return `${version} ${digest.digest("hex")}`;
}

/**
 * Brings the index into line with some files and folders. Each file is saved as it is done, so an
 * index that was interrupted goes on where it stopped.
 */
export async function indexDocuments(
  store: Store,
  paths: string | readonly string[],
  options: IndexOptions = {},
): Promise<IndexReport> {
  checkFields(options, {
    scope: RUN_ID,
    embedder: ANYTHING,
    encoding: ANYTHING,
    signal: ANYTHING,
    onProgress: FUNCTION,
    onNotice: FUNCTION,
  });
  const documents = store.documentsOf(options.scope);
  const { signal = new AbortController().signal, onProgress, onNotice } = options;
  const chosen = resolveEmbedder(options.embedder);
  const encoding = chosenEncoding(options.encoding);
  const roots = [paths].flat().map((path) => resolve(path));
  const known = new Map((await documents.files()).map((file) => [file.path, file]));
  const covered = [...known.keys()].filter((path) => roots.some((root) => isUnder(path, root)));
  const missing = roots.find(
    (root) => !existsSync(root) && !covered.some((path) => isUnder(path, root)),
  );
  if (missing) throw usageError(`${shownPath(missing)} does not exist. Check the path.`);

  const report: IndexReport = {
    indexed: 0,
    unchanged: 0,
    removed: 0,
    failed: [],
    skipped: [],
    unreadPages: [],
    unreadParts: [],
    pages: 0,
    passages: 0,
    embedder: null,
    unembedded: 0,
  };
  const fail = (path: string, reason: string): void =>
    void report.failed.push({ file: shownPath(path), reason });
  const files = findFiles(roots, fail, (path) => report.skipped.push(shownPath(path)));
  if (files.size + covered.length + report.failed.length === 0) {
    throw usageError(
      `There is nothing to index there${report.skipped.length > 0 ? `, only files such as ${report.skipped[0]}` : ""}. The kinds that are read are ${Object.keys(READERS).join(", ")}.`,
    );
  }
  const gone = covered.filter((path) => !files.has(path));
  await documents.remove(gone);
  report.removed = gone.length;

  const noteUnread = (path: string, { unreadPages, unreadParts }: Metadata): void => {
    const file = shownPath(path);
    if (unreadPages) report.unreadPages.push({ file, pages: unreadPages.split(",").map(Number) });
    if (unreadParts) report.unreadParts.push({ file, parts: unreadParts.split("\n") });
  };
  const update = async (path: string, stats: Stats, thread: ReadThread): Promise<void> => {
    const before = known.get(path);
    // What could not be read is tried again once OCR is installed.
    const lacksText =
      before?.problem?.includes(OCR_REMEDY) ||
      before?.metadata.unreadPages ||
      before?.stamp.includes("+ocr");
    const ocr = lacksText && (await ocrLanguages()) ? "+ocr" : "";
    const version = `${READER_VERSION}${ocr}${encoding && isText(path) ? `+${encoding}` : ""}`;
    const stamp = `${version} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    const tooLarge = stats.size > MAX_FILE_BYTES;
    const digest =
      before?.stamp === stamp
        ? before.digest
        : tooLarge
          ? stamp
          : await digestOf(path, version).catch(() => stamp);
    if (before?.digest === digest) {
      if (before.stamp !== stamp) await documents.restamp(path, stamp);
      if (before.problem) return fail(path, before.problem);
      noteUnread(path, before.metadata);
      report.unchanged++;
      return;
    }
    const read = tooLarge
      ? { problem: "it is larger than the limit of 256 MB. Split it." }
      : await thread.read(path, signal, encoding);
    if ("problem" in read) {
      await documents.save({ path, stamp, digest, problem: read.problem, metadata: {} }, []);
      return fail(path, read.problem);
    }
    const { metadata, pieces, pages, unreadParts, notice } = read;
    if (unreadParts.length > 0) metadata.unreadParts = unreadParts.join("\n");
    await documents.save(
      { path, stamp, digest, problem: null, metadata },
      pieces.map((piece) => ({ ...piece, searched: plainText(piece.text) })),
    );
    if (notice) (onNotice ?? warn)(`${shownPath(path)}: ${notice}`);
    noteUnread(path, metadata);
    report.indexed++;
    report.pages += pages;
    report.passages += pieces.length;
  };

  // The largest first, so that no core is left with one long file at the end.
  const queue = [...files].sort(([, a], [, b]) => a.size - b.size);
  let done = 0;
  const drain = async (): Promise<void> => {
    const thread = new ReadThread();
    try {
      for (let next = queue.pop(); next; next = queue.pop()) {
        signal.throwIfAborted();
        await update(...next, thread);
        onProgress?.({ doing: "Reading", done: ++done, total: files.size });
      }
    } finally {
      await thread.close();
    }
  };
  const drained = await Promise.allSettled(Array.from({ length: usableCores() }, drain));
  for (const each of drained) if (each.status === "rejected") throw each.reason;
  for (const list of [report.failed, report.unreadParts])
    list.sort((a, b) => (a.file < b.file ? -1 : 1));

  const controls: ModelControls = { signal, onNotice };
  const embedMissing = async (embedder: Embedder): Promise<void> =>
    embedPassages(
      documents,
      embedder,
      await documents.unembedded(embedder.id),
      controls,
      (count, total) => onProgress?.({ doing: "Embedding", done: count, total }),
    );
  if (options.embedder !== undefined) {
    if (chosen) await embedMissing(chosen);
    await documents.setEmbedder(chosen?.id ?? "none");
    return { ...report, embedder: chosen?.id ?? null };
  }
  try {
    const current = await documents.embedder();
    const embedder = resolveEmbedder(current ?? (hasLocalEmbedder() ? "local" : "none"));
    if (!embedder) return report;
    // It is remembered only once it has worked, or every search would try to download it.
    if (!current) await embedAll(embedder, ["word"], controls);
    if (!embedder.id.startsWith("local:")) await embedMissing(embedder);
    await documents.setEmbedder(embedder.id);
    const { length: unembedded } = await documents.unembedded(embedder.id);
    return { ...report, embedder: embedder.id, unembedded };
  } catch (error) {
    signal.throwIfAborted();
    onNotice?.(`${messageOf(error)} Passages that are not embedded are found by full text alone.`);
    return report;
  }
}

/** What an index left out, a line for each file. */
export function omissionsOf({ failed, skipped, unreadPages, unreadParts }: IndexReport): string[] {
  const morePartlyRead = unreadParts.length - MAX_PARTLY_READ;
  const more = skipped.length - MAX_NAMED;
  const named = `${skipped.slice(0, MAX_NAMED).join(", ")}${more > 0 ? ` and ${more} more, which \`index --json\` lists` : ""}`;
  return [
    ...failed.map(({ file, reason }) => `${file} was left out: ${reason}`),
    ...unreadPages.map(
      ({ file, pages }) =>
        `${file}: no text was read from the pictures on page ${pages.join(", ")}.${/\.pdf$/i.test(file) ? ` ${OCR_REMEDY}` : ""}`,
    ),
    ...unreadParts
      .slice(0, MAX_PARTLY_READ)
      .map(({ file, parts }) => `${file} was read without: ${parts.join("; ")}.`),
    ...(morePartlyRead > 0
      ? [`\`index --json\` lists what was left out of ${plural(morePartlyRead, "more file")}.`]
      : []),
    ...(skipped.length > 0 ? [`Left out, as their kind is not read: ${named}.`] : []),
  ];
}

const refreshes = new WeakMap<Store, Promise<unknown>>();

/** Reads again the files that earlier readers indexed, if they are still there. */
export async function refreshOutdated(store: Store, options: IndexOptions): Promise<void> {
  const outdated = (await store.documentsOf(options.scope).files())
    .filter(({ stamp, path }) => Number.parseInt(stamp, 10) < READER_VERSION && existsSync(path))
    .map(({ path }) => path);
  if (outdated.length > 0 && !refreshes.has(store)) {
    options.onNotice?.(
      `Reading ${plural(outdated.length, "file")} again, as the readers have changed.`,
    );
    refreshes.set(
      store,
      indexDocuments(store, outdated, options).finally(() => refreshes.delete(store)),
    );
  }
  await refreshes.get(store);
}
