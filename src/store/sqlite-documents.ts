import { DEFAULT_SCOPE } from "../core/scope.js";
import type { DocumentStore, StoredFile, StoredPassage } from "./document-store.js";
import { run, type Work } from "./sql.js";
import type { Database } from "./sqlite-database.js";

/** Quoted, so that no word is read as query syntax. */
const anyOf = (phrases: readonly string[]): string =>
  `(${phrases.map((phrase) => `"${phrase.replaceAll('"', '""').replace(/\*$/, "")}"${phrase.endsWith("*") ? "*" : ""}`).join(" OR ")})`;
/** Scripts without spaces are indexed character by character, and a word is then found as a phrase. */
const spaced = (text: string): string =>
  text.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]/gu, " $& ");

export function* forgetDocuments(scope: string): Work<number> {
  yield* run("DELETE FROM document_scopes WHERE scope = ?", scope);
  const orphans = "SELECT n FROM documents WHERE n NOT IN (SELECT document FROM document_scopes)";
  yield* run(
    `DELETE FROM passage_text WHERE rowid IN (SELECT n FROM passages WHERE document IN (${orphans}))`,
  );
  const count = yield* run(`DELETE FROM documents WHERE n IN (${orphans})`);
  // Until its parts are merged, the full-text index still has the words of a deleted passage.
  if (count > 0) yield* run("INSERT INTO passage_text (passage_text) VALUES ('optimize')");
  return count;
}

/** The documents that `scope` has indexed, and those of the default scope, which serve all. */
export function sqliteDocuments(db: Database, scope: string = DEFAULT_SCOPE): DocumentStore {
  const visible = "SELECT document FROM document_scopes WHERE scope IN (?, ?)";
  const forget = (path: string): void => {
    const owned =
      "SELECT passages.n FROM passages JOIN documents ON documents.n = document WHERE path = ?";
    db.run(`DELETE FROM passage_text WHERE rowid IN (${owned})`, path);
    db.run("DELETE FROM documents WHERE path = ?", path);
  };

  return {
    files: async () =>
      db
        .all<Omit<StoredFile, "metadata"> & { metadata: string }>(
          `SELECT * FROM documents WHERE n IN (${visible}) ORDER BY path`,
          scope,
          DEFAULT_SCOPE,
        )
        .map((row) => ({ ...row, metadata: JSON.parse(row.metadata) })),

    save: async ({ path, stamp, digest, problem, metadata }, passages) =>
      db.transaction(() => {
        // A passage that has not changed is not embedded, and perhaps paid for, again.
        const vectors = new Map<string, { embedder: string; vector: Uint8Array }[]>();
        for (const row of db.all<{ text: string; embedder: string; vector: Uint8Array }>(
          `SELECT text, embedder, vector FROM documents JOIN passages ON document = documents.n
           JOIN passage_vectors ON passage = passages.n WHERE path = ?`,
          path,
        ))
          if (!vectors.get(row.text)?.push(row)) vectors.set(row.text, [row]);
        // Another scope keeps the document only if it has had this very content.
        const others = db.all<{ scope: string }>(
          "SELECT scope FROM document_scopes JOIN documents ON n = document WHERE path = ? AND (digest = ? OR scope = ?)",
          path,
          digest,
          DEFAULT_SCOPE,
        );
        forget(path);
        const inserted = (sql: string, ...values: (string | number | null)[]): number =>
          db.get<{ n: number }>(`${sql} RETURNING n`, ...values)?.n as number;
        const fields = [path, stamp, digest, problem, JSON.stringify(metadata)];
        const document = inserted("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", ...fields);
        for (const name of new Set([scope, ...others.map((other) => other.scope)]))
          db.run("INSERT INTO document_scopes VALUES (?, ?)", document, name);
        const saved = passages.map((passage) => {
          const clean = passage.text.replaceAll("\0", "");
          const sql = "INSERT INTO passages VALUES (NULL, ?, ?, ?)";
          const n = inserted(sql, document, passage.page, clean);
          for (const { embedder, vector } of vectors.get(clean) ?? [])
            db.run("INSERT OR IGNORE INTO passage_vectors VALUES (?, ?, ?)", n, embedder, vector);
          return { ...passage, n, clean };
        });
        // Apart from those, as the full-text index writes out what it holds before each of them.
        for (const { n, title, clean, searched } of saved) {
          // Only headings count as a table's caption, not sentences that lead into it.
          const headings = title
            .split("\n")
            .filter((line) => line.length < 90 && !/[.:]$/.test(line));
          const caption = clean.includes("\n| ---") ? headings.join("\n") : "";
          const sql = "INSERT INTO passage_text (rowid, caption, text) VALUES (?, ?, ?)";
          db.run(sql, n, caption, spaced(searched.replaceAll("\0", "")));
        }
      }),

    restamp: async (path, stamp) =>
      void db.run("UPDATE documents SET stamp = ? WHERE path = ?", stamp, path),

    remove: async (paths) => db.transaction(() => paths.forEach(forget)),

    passages: async (numbers) =>
      db.all<StoredPassage>(
        "SELECT n, document, page, text FROM json_each(?) JOIN passages ON n = value ORDER BY key",
        JSON.stringify(numbers),
      ),

    async match(documents, { words, titles }, limit) {
      if (words.length === 0) return [];
      const any = anyOf([...words.map(spaced), ...(titles ?? [])]);
      const rows = db.all<{ n: number }>(
        `SELECT n FROM passage_text CROSS JOIN passages ON n = passage_text.rowid
         WHERE passage_text MATCH ? AND document IN (SELECT value FROM json_each(?))
         ORDER BY bm25(passage_text), page LIMIT ?`,
        titles ? `caption : ${anyOf(titles)} AND ${any}` : any,
        JSON.stringify(documents),
        limit,
      );
      return rows.map(({ n }) => n);
    },

    embedder: async () =>
      db.get<{ id: string | null }>("SELECT embedder AS id FROM document_settings")?.id ??
      undefined,

    setEmbedder: async (id) => void db.run("UPDATE document_settings SET embedder = ?", id),

    unembedded: async (embedder, documents) =>
      db
        .all<{ n: number }>(
          `SELECT n FROM passages WHERE document IN (${documents ? "SELECT value FROM json_each(?)" : visible})
           AND NOT EXISTS (SELECT 1 FROM passage_vectors WHERE passage = n AND embedder = ?)`,
          ...(documents ? [JSON.stringify(documents)] : [scope, DEFAULT_SCOPE]),
          embedder,
        )
        .map(({ n }) => n),

    saveVectors: async (embedder, vectors) =>
      db.transaction(() => {
        const sql =
          "INSERT OR IGNORE INTO passage_vectors SELECT n, ?, ? FROM passages WHERE n = ?";
        for (const [n, vector] of vectors) db.run(sql, embedder, vector, n);
      }),

    async eachVector(embedder, documents, visit) {
      const sql =
        "SELECT n, vector FROM passages JOIN passage_vectors ON passage = n WHERE document = ? AND embedder = ?";
      for (const document of documents) {
        const rows = db.all<{ n: number; vector: Uint8Array }>(sql, document, embedder);
        for (const { n, vector } of rows) visit(n, vector);
      }
    },
  };
}
