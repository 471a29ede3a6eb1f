import { plural } from "../../core/text.js";
import { type IndexReport, indexDocuments, omissionsOf } from "../../documents/indexing.js";
import { SEARCH_OPTIONS } from "../../documents/options.js";
import { search as searchDocuments } from "../../documents/search.js";
import { modelReranker } from "../../jobs/research/rerank.js";
import type { Store } from "../../store/store.js";
import { printable } from "../../system/terminal.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import { optionsFrom } from "../flag.js";
import type { Flags } from "../flags.js";
import { readArgument } from "../inputs.js";
import { interruptible } from "../interrupt.js";
import { LiveArea, progressBar } from "../live-area.js";
import { indent, paletteFor, print, printJson, printStyled } from "../print.js";
import { withStore } from "../stores.js";

const warn = (message: string): void =>
  void process.stderr.write(`${paletteFor(process.stderr).yellow(`! ${printable(message)}`)}\n`);

/** Indexes under a progress bar, and names what failed. Undefined if it was interrupted. */
export async function indexShowingProgress(
  store: Store,
  paths: string[],
  { scope, embedder, quiet }: Flags,
): Promise<IndexReport | undefined> {
  const area = new LiveArea(!quiet);
  area.status("Looking for files");
  let loggedAt = Date.now();
  const report = await interruptible((signal) =>
    indexDocuments(store, paths, {
      scope,
      embedder,
      signal,
      onNotice: (message) => area.log(`! ${printable(message)}`),
      onProgress({ doing, done, total }) {
        const count = `${done} of ${plural(total, doing === "Reading" ? "file" : "passage")}`;
        area.status(`${progressBar(done / total)} ${doing}: ${count}`, false);
        if (quiet || area.animated || Date.now() - loggedAt < 10_000) return;
        loggedAt = Date.now();
        area.log(`${doing}: ${count}`);
      },
    }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    }),
  ).finally(() => area.close());
  if (!report) warn("Interrupted. Run the same command to go on where it stopped.");
  for (const line of report ? omissionsOf(report) : []) warn(line);
  return report ?? undefined;
}

export async function index({ args, flags }: CommandInput): Promise<number> {
  const report = await withStore(flags, (store) => indexShowingProgress(store, args, flags), true);
  if (!report) return EXIT.interrupted;
  const { indexed, unchanged, removed, failed, pages, passages, embedder, unembedded } = report;
  const rest = Object.entries({ unchanged, removed, "left out": failed.length }).flatMap(
    ([what, count]) => (count ? `, ${count} ${what}` : []),
  );
  const embedded =
    unembedded > 0
      ? "Searches embed the passages that they need; --embedder local embeds all of them now."
      : `Embedded with ${embedder}.`;
  const how = embedder ? embedded : "Searched by full text alone.";
  if (flags.json) printJson(report);
  else
    print(
      `Indexed ${plural(indexed, "file")} (${plural(pages, "page")}, ${plural(passages, "passage")})${rest.join("")}. ${how}`,
    );
  return indexed + unchanged === 0 && failed.length > 0 ? EXIT.usage : EXIT.passed;
}

export async function search({ args: [argument = ""], flags }: CommandInput): Promise<number> {
  const query = await readArgument(argument, "query");
  const { docs, baseUrl, timeout: timeoutSeconds } = flags;
  const rerank = flags.rerank
    ? modelReranker(flags.rerank, { baseUrl, timeoutSeconds })
    : undefined;
  const passages = await withStore(
    flags,
    async (store) => {
      if (docs && !(await indexShowingProgress(store, docs, flags))) return undefined;
      const options = optionsFrom(SEARCH_OPTIONS, flags);
      return searchDocuments(store, query, { ...options, rerank, onNotice: warn });
    },
    docs !== undefined,
  );
  if (!passages) return EXIT.interrupted;
  const paint = paletteFor(process.stdout);
  if (flags.json) printJson(passages);
  else if (passages.length === 0) print("No passage matches.");
  else {
    const lines = passages.flatMap(({ file, page, text, metadata }, rank) => {
      const { periodEnd, fiscalPeriod } = metadata;
      const period = [
        periodEnd && ` · period ended ${periodEnd}`,
        fiscalPeriod && ` · fiscal ${fiscalPeriod}`,
      ].join("");
      const title = paint.bold(printable(`${rank + 1}. ${file}, page ${page}`));
      return [title + paint.dim(printable(period)), indent(text, "   "), ""];
    });
    printStyled(lines);
  }
  return EXIT.passed;
}
