import { expect, test, vi } from "vitest";
import { project } from "./support/cli.js";
import { chatServer, HANG, promptOf } from "./support/server.js";

test("after kill -9 the same command goes on, paying for no call twice, and writes its reports", async () => {
  const { reflexion, read } = project({
    "tasks.csv": "id,task,expected\na,Say one,ok\nb,Say two,ok\n",
  });
  const server = await chatServer({
    actor: (prompt, index) => (index === 3 ? HANG : prompt.includes("Feedback") ? "ok" : "no"),
  });
  const reports = ["--report", "r.md", "--report", "r.csv", "--report", "r.json"];
  const args = [
    "bench",
    "tasks.csv",
    server.flags,
    "--check",
    "grep -q ok",
    "--strategies",
    "single,last-attempt",
    "--concurrency",
    "1",
    reports,
  ];
  const killed = reflexion(args);
  await vi.waitFor(() => expect(server.requests).toHaveLength(4), 20_000);
  killed.child.kill("SIGKILL");
  await killed;

  const { code, stdout, stderr } = await reflexion(args);
  expect(code).toBe(0);
  expect(server.requests.slice(4).map(promptOf)).toEqual([promptOf(server.requests[3])]);
  expect(stderr).toContain("2 of 2 tasks");
  expect(stdout).toMatch(
    /last-attempt +2 of 2 .*Too few tasks to tell.*reflexion.config.json: \{"strategy":"single"/s,
  );
  expect(JSON.parse(read("r.json")).strategies).toMatchObject([
    { name: "single", solved: 0 },
    { total: 2, solved: 2, usage: { calls: 4 } },
  ]);
  expect(read("r.md")).toContain("| last-attempt | 2 of 2 |");
  expect(read("r.csv").trim().split("\n")).toHaveLength(5);
});

test("economics from assumptions alone", async () => {
  const { reflexion } = project();
  const given = [
    "economics",
    "--start",
    "0.6",
    "--closes",
    "0.35",
    "--value",
    "1",
    "--round-tokens",
    "2700,900",
  ];
  expect((await reflexion([given, "--price", "3,15", "--json"])).json()).toMatchObject({
    roundCost: 0.0216,
    peak: 6,
  });
  expect(await reflexion(given)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--price"),
  });
});
