/** @internal */
export interface StoredFile {
  n: number;
  /** Absolute. */
  path: string;
  /** `stamp` (size and times) is a cheap test for change; `digest` is a hash of the content. */
  stamp: string;
  digest: string;
  /** Why it could not be read. */
  problem: string | null;
  metadata: Record<string, string>;
}

/** @internal */
export interface StoredPassage {
  n: number;
  document: number;
  page: number;
  text: string;
}

/** @internal */
export interface DocumentStore {
  files(): Promise<StoredFile[]>;
  /** Replaces a file's record and passages, all or nothing. */
  save(
    file: Omit<StoredFile, "n">,
    /** `searched` is the text as queries are written: without case or accents. */
    passages: readonly { page: number; title: string; text: string; searched: string }[],
  ): Promise<void>;
  restamp(path: string, stamp: string): Promise<void>;
  remove(paths: readonly string[]): Promise<void>;
  /** In the order asked for. */
  passages(numbers: readonly number[]): Promise<StoredPassage[]>;
  /** The best by any of `words`, of which one that ends in `*` is a word's start; with `titles`, only tables with one of them in their caption. */
  match(
    documents: readonly number[],
    query: { words: readonly string[]; titles?: readonly string[] },
    limit: number,
  ): Promise<number[]>;
  /** The id of the embedder that the index was last made with. */
  embedder(): Promise<string | undefined>;
  setEmbedder(id: string): Promise<void>;
  /** Of these documents, or else of all. */
  unembedded(embedder: string, documents?: readonly number[]): Promise<number[]>;
  saveVectors(embedder: string, vectors: ReadonlyMap<number, Uint8Array>): Promise<void>;
  eachVector(
    embedder: string,
    documents: readonly number[],
    visit: (passage: number, vector: Uint8Array) => void,
  ): Promise<void>;
}
