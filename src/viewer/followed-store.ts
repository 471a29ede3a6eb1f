import { statSync } from "node:fs";
import { isPostgres, storeFile } from "../store/location.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";

export interface FollowedStore {
  read<T>(work: (store: Store) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** Whatever store is at a location now: it may be made, deleted and made again. While there is none, it reads as empty. */
export function followStore(location: string): FollowedStore {
  let open: { file: number | undefined; store: Promise<Store> } | undefined;
  const close = async (): Promise<void> => {
    const store = open?.store;
    open = undefined;
    await store?.then((each) => each.close()).catch(() => {});
  };
  return {
    close,
    async read(work) {
      // No other file can get the inode's number while we hold this one open.
      const file = isPostgres(location)
        ? 0
        : statSync(storeFile(location), { throwIfNoEntry: false })?.ino;
      if (open && open.file !== file) void close();
      open ??= { file, store: openStore(file === undefined ? ":memory:" : location) };
      const used = open;
      try {
        return await work(await used.store);
      } catch (error) {
        if (open === used) void close();
        throw error;
      }
    },
  };
}
