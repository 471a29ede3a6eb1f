import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync, type StatementSyncInstance } from "@photostructure/sqlite";
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import type { Value } from "./sql.js";

/** "Rflx", which marks a file as a store. */
const APPLICATION_ID = 0x52666c78;
const BUSY_MS = 30_000;

/** A SQLite file, migrated on opening, with a cache of prepared statements. */
export class Database {
  private readonly statements = new Map<string, StatementSyncInstance>();

  private constructor(private readonly connection: InstanceType<typeof DatabaseSync>) {}

  static async open(path: string, migrations: readonly string[]): Promise<Database> {
    const deadline = Date.now() + BUSY_MS;
    for (;;) {
      let database: Database | undefined;
      try {
        database = new Database(new DatabaseSync(path, { timeout: BUSY_MS }));
        database.prepareFile(path, migrations);
        return database;
      } catch (error) {
        database?.close();
        if (error instanceof ReflexionError) throw error;
        // The switch to WAL does not wait for another process that is making the same switch.
        if (!/locked|busy/.test(messageOf(error)) || Date.now() > deadline) {
          const cause = `The store ${path} cannot be opened: ${messageOf(error)}.`;
          throw usageError(`${cause} Check the path, or name another with --store.`, error);
        }
        await sleep(10 + Math.random() * 40);
      }
    }
  }

  private prepareFile(path: string, migrations: readonly string[]): void {
    const version = (): number => {
      const { id, format, tables } = this.get(
        `SELECT application_id AS id, user_version AS format, (SELECT count(*) FROM sqlite_schema) AS tables
         FROM pragma_application_id, pragma_user_version`,
      ) as { id: number; format: number; tables: number };
      if (id !== APPLICATION_ID && tables > 0) {
        throw usageError(`${path} is another program's database. Name another file with --store.`);
      }
      if (format <= migrations.length) return format;
      throw usageError(
        `The store ${path} has format ${format}, and this release reads up to ${migrations.length}. Upgrade reflexion-ts.`,
      );
    };
    const current = version() === migrations.length; // before anything is written to the file
    this.connection.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON",
    );
    if (current) return;
    this.transaction(() => {
      for (const migration of migrations.slice(version())) this.connection.exec(migration);
      this.connection.exec(
        `PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${migrations.length}`,
      );
    });
  }

  private statement(sql: string): StatementSyncInstance {
    const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.statement(sql).all(...values) as Row[];
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.statement(sql).run(...values).changes);
  }

  /** Holds the write lock from the start, so that what `work` reads stays true. */
  transaction<T>(work: () => T): T {
    this.run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      if (this.connection.isTransaction) this.run("ROLLBACK");
      throw error;
    }
  }

  close(): void {
    this.statements.clear();
    if (this.connection.isOpen) this.connection.close();
  }
}
