import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { folderWith } from "../../../test/support/cli.js";
import { forget } from "../../index.js";
import { prefixFolder, prunePrefixes, temporaryFile } from "./prefix-folder.js";

beforeEach(() => void vi.stubEnv("XDG_CACHE_HOME", folderWith()));
afterEach(() => vi.unstubAllEnvs());

function keep(scope, name, daysAgo = 0) {
  mkdirSync(prefixFolder(scope), { recursive: true });
  const path = join(prefixFolder(scope), name);
  writeFileSync(path, "0123456789");
  const time = new Date(Date.now() - daysAgo * 24 * 3600 * 1000);
  utimesSync(path, time, time);
}
const namesIn = (scope) => readdirSync(prefixFolder(scope)).sort();

test("the size holds for all scopes together, and the longest unused go first", async () => {
  keep("a", "new", 1);
  keep("a", "old", 3);
  keep("b", "middle", 2);
  await prunePrefixes(25);
  expect([namesIn("a"), namesIn("b")]).toEqual([["new"], ["middle"]]);
});

test("a file goes after a week unused, or once the process that it served is dead", async () => {
  keep("a", "stale", 8);
  keep("a", `${encodeURIComponent(`${process.pid} never ${hostname()}`)}+1.tmp`);
  const own = await temporaryFile("a");
  await prunePrefixes();
  expect(namesIn("a")).toEqual([basename(own)]);
});

test("forget removes its own scope's, and a run under way can then write none", async () => {
  keep("a", "kept");
  keep("b", "kept");
  await forget("a", { store: join(folderWith(), "runs.db") });
  await expect(temporaryFile("a")).rejects.toMatchObject({ code: "ENOENT" });
  expect(namesIn("b")).toEqual(["kept"]);
});
