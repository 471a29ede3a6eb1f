import { afterAll, beforeAll, describe } from "vitest";
import { RELEASES } from "../released/cases.js";
import { type Postgres, query, startPostgres } from "../support/postgres.js";
import { commandSuite, librarySuite, loadSqlite } from "../support/released-suite.js";

describe.for(RELEASES)("sqlite %s", (release) => commandSuite(release, "sqlite", loadSqlite));

describe("postgres", () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  async function load(sql) {
    const location = await postgres.database();
    await query(location, sql);
    return { location, rows: (table) => query(location, `SELECT * FROM reflexion.${table}`) };
  }

  describe.for(RELEASES)("%s", (release) => {
    describe("library", () => librarySuite(release, "postgres", load));
    describe("command", () => commandSuite(release, "postgres", load));
  });
});
