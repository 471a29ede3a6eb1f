import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../test/support/cli.js";
import { storeSuite } from "../../test/support/store-suite.js";
import { alwaysPass, openStore, solve } from "../index.js";
import { MIGRATIONS } from "./migrations.js";
import { Database } from "./sqlite-database.js";

const newFile = () => join(folderWith(), "store.db");
const stored = () => ({ store: newFile(), runId: "run" });

describe("SQLite", () => storeSuite(newFile));

test("a run that was taken over cannot write, and still returns its work", async () => {
  const options = stored();
  const actor = () => {
    const other = new DatabaseSync(options.store);
    other.exec("UPDATE runs SET epoch = epoch + 1");
    other.close();
    return "paid for";
  };
  const result = await solve("task", { ...options, actor, critic: alwaysPass() });
  expect(result).toMatchObject({
    errorCode: "journal",
    output: "paid for",
    message: expect.stringMatching(/taken over/),
  });
});

describe("the format", () => {
  test("is migrated with its data, all or nothing", async () => {
    const options = stored();
    await solve("task", { ...options, actor: () => "a", critic: alwaysPass() });
    const step = "ALTER TABLE runs ADD note TEXT";
    await expect(
      Database.open(options.store, [...MIGRATIONS, `${step}; nonsense`]),
    ).rejects.toThrow(/cannot be opened/);
    const newer = await Database.open(options.store, [...MIGRATIONS, step]);
    expect(newer.all("SELECT id, note FROM runs")).toEqual([{ id: "run", note: null }]);
    newer.close();
    await expect(openStore(options.store)).rejects.toThrow(/Upgrade reflexion-ts/);
  });

  test("of another file is refused, and the file is untouched", async () => {
    const [foreign, text] = [newFile(), newFile()];
    const database = new DatabaseSync(foreign);
    database.exec("CREATE TABLE customers (name)");
    database.close();
    writeFileSync(text, "Some notes of mine, long enough to be no empty database.");
    for (const file of [foreign, text]) {
      const before = readFileSync(file);
      await expect(openStore(file)).rejects.toThrow(/--store/);
      expect(readFileSync(file)).toEqual(before);
    }
  });
});
