// How long a reviewer waits for the next task, in Chromium, with many waiting: CHROMIUM=… desk.ts [TASKS]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { batch } from "reflexion-ts/batch";
import { serveViewer } from "../../src/viewer/server.js";
import { median, timed } from "../support.js";

const folder = mkdtempSync(join(tmpdir(), "reflexion-"));
const store = join(folder, "store.db");
const rows = Array.from({ length: Number(process.argv[2] ?? 10_000) }, (_, at) => ({
  task: `Message ${at}.`,
}));
const options = {
  store,
  actor: () => "a",
  schema: { enum: ["a", "b"] },
  maxError: 0.05,
  concurrency: 1,
};
for await (const _ of batch(rows, { ...options, lessons: { embedder: "none" } }));

const { url, close } = await serveViewer(store, { port: 0 });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage();
const shown = (at: number): Promise<unknown> =>
  page.locator(".inputs > .labelled > pre").getByText(`Message ${at}.`).waitFor();
const first = await timed(() => page.goto(`${url}#/review`).then(() => shown(0)));
const times: number[] = [];
for (let at = 1; at <= 60; at++) {
  await page.waitForTimeout(250);
  times.push(await timed(() => page.keyboard.press("Enter").then(() => shown(at))));
}
console.log(
  `First task ${first.toFixed(0)} ms; the next ${median(times).toFixed(0)} ms, and at most ${Math.max(...times).toFixed(0)}.`,
);
await browser.close();
await close();
rmSync(folder, { recursive: true });
