import { existsSync } from "node:fs";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { solve } from "../src/index.js";
import { serveViewer } from "../src/viewer/server.js";
import { project } from "./support/cli.js";

const statusOf = (url, options) =>
  new Promise((resolve) =>
    request(url, options, (response) => resolve(response.resume().statusCode)).end(),
  );

test("the server only reads, for its own address, and makes no store", async () => {
  const store = project().path("store.db");
  const { url, close } = await serveViewer(store, 0);
  onTestFinished(close);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const asks = [
    {},
    { headers: { host: "other.example" } },
    { headers: { origin: "http://other.example" } },
    { method: "POST" },
    { path: "/api/constructor" },
    { path: "/../package.json" },
  ];
  expect(await Promise.all(asks.map((each) => statusOf(`${url}api/runs`, each)))).toEqual([
    200, 403, 403, 405, 404, 404,
  ]);
  expect(existsSync(store)).toBe(false);

  await solve("task", {
    store,
    runId: "r",
    metadata: "PRIVATE",
    actor: () => "a",
    critic: () => true,
  });
  const run = await (await fetch(`${url}api/run?id=r`)).text();
  expect([JSON.parse(run).status, run.includes("PRIVATE")]).toEqual(["passed", false]);
  await expect(serveViewer(store, Number(new URL(url).port))).rejects.toThrow(/--port/);
});

test("a report of an unknown id is refused", async () => {
  expect(await project().reflexion(["report", "none", "--out", "r.html"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no run none"),
  });
});
