import { expect, onTestFinished, test } from "vitest";
import { exampleBook, forget, openStore, reviewReport, waiting } from "../../src/index.js";
import { answerAll, earn, runAll, teamOf, tickets, triage } from "./tickets.js";

/** What a store must do for `maxError`. */
export function confidenceSuite(newLocation) {
  test("reviews earn passes, which are reported, and go with their scope", async () => {
    const store = await openStore(await newLocation());
    onTestFinished(() => store.close());
    const options = triage(store, { scope: "acme", program: "triage" });
    await earn(options);
    const rows = tickets(40);
    const results = await runAll(rows, options);
    const passed = results.filter(({ status }) => status === "passed");
    expect(passed.length).toBeGreaterThan(20);
    for (const { basis, confidence, output, id } of passed) {
      expect({ basis, output }).toEqual({ basis: "confidence", output: teamOf(rows[id - 1].task) });
      expect(confidence).toBeGreaterThan(0.9);
    }
    expect(passed.filter(({ usage }) => usage.calls === 0).length).toBeGreaterThan(15);

    const due = await waiting({ store, program: "triage" });
    expect(due).toHaveLength(40 - passed.length);
    expect(due[0].why).toMatch(/audit/);
    expect(await waiting({ store, program: "other" })).toEqual([]);
    expect(await reviewReport({ store })).toMatchObject([
      {
        scope: "acme",
        program: "triage",
        maxError: 0.1,
        waiting: due.length,
        total: { tasks: 160 },
      },
    ]);
    await answerAll(store);
    const [{ total, reviews, waiting: left }] = await reviewReport({ store, scope: "acme" });
    expect([left, total.auditedError.value]).toEqual([0, 0]);
    // Only what a person saw has taught.
    expect(await exampleBook(store).list()).toHaveLength(reviews);
    expect(reviews).toBe(Math.round(160 * (1 - total.noPerson)));

    const elsewhere = await runAll(rows.slice(0, 3), { ...options, scope: "other" });
    expect(elsewhere.map(({ stopReason }) => stopReason)).toEqual([
      "waiting",
      "waiting",
      "waiting",
    ]);
    await forget("acme", { store });
    expect((await reviewReport({ store })).map(({ scope }) => scope)).toEqual(["other"]);
  });
}
