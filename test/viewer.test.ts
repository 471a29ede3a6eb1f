import { existsSync } from "node:fs";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { approval, openStore, solve, waiting } from "../src/index.js";
import { serveViewer } from "../src/viewer/server.js";
import { project } from "./support/cli.js";

const statusOf = (url, options) =>
  new Promise((resolve) =>
    request(url, options, (response) => resolve(response.resume().statusCode)).end(),
  );

test("the server answers at its own address only, and makes no store", async () => {
  const store = project().path("store.db");
  const { url, close } = await serveViewer(store, { port: 0 });
  onTestFinished(close);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const asks = [
    {},
    { headers: { host: "other.example" } },
    { headers: { origin: "http://other.example" } },
    { method: "POST" },
    { path: `${new URL(url).pathname}api/constructor` },
    { path: `${new URL(url).pathname}../package.json` },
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
  await expect(serveViewer(store, { port: Number(new URL(url).port) })).rejects.toThrow(/--port/);
});

test("a report of an unknown id is refused", async () => {
  expect(await project().reflexion(["report", "none", "--out", "r.html"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no run none"),
  });
});

test("without the key nothing is read or written, and another site changes nothing", async () => {
  const store = project().path("store.db");
  await solve("SECRET", { store, runId: "r", actor: () => "a", critic: approval() });
  const [{ url, close }, other] = await Promise.all(
    [0, 0].map((port) => serveViewer(store, { port })),
  );
  await other.close();
  const { origin, pathname: key } = new URL(url);
  expect(key).toMatch(/^\/[0-9a-f]{32}\/$/);
  const body = JSON.stringify({ reviewer: "me", runId: "r", trial: 1, accept: true });
  const json = { "content-type": "application/json" };
  for (const start of [
    "/",
    "//",
    new URL(other.url).pathname,
    `/${"é".repeat(32)}/`,
    `${key.slice(0, -2)}/`,
  ])
    for (const [path, init] of [
      [""],
      ["api/runs"],
      ["api/run?id=r"],
      ["api/decide", { method: "POST", headers: json, body }],
    ]) {
      const response = await fetch(origin + start + path, init);
      expect([response.status, (await response.text()).includes("SECRET")]).toEqual([403, false]);
    }
  const decide = (headers, sent = body) =>
    fetch(`${url}api/decide`, { method: "POST", headers, body: sent });
  expect((await decide({ ...json, origin: "http://other.example" })).status).toBe(403);
  expect((await decide({ "content-type": "text/plain" })).status).toBe(415);
  expect((await fetch(`${url}api/decide?runId=r`)).status).toBe(404);
  for (const bad of [
    "[]",
    "{",
    '{"reviewer":"me","runId":"r"}',
    body.replace("}", ',"store":"x"}'),
  ])
    expect(await (await decide(json, bad)).json()).toHaveProperty("refused");
  const opened = await openStore(store);
  onTestFinished(() => opened.close());
  expect(await opened.holds.decided()).toEqual([]);

  // With the key it is taken, and counts at the latest when the server stops.
  expect(await (await decide(json)).json()).toEqual({});
  expect(await waiting({ store })).toHaveLength(1);
  await close();
  expect(await waiting({ store })).toEqual([]);
});
