// The product in a web app: the edge entry in workerd and Chromium, a bundle for Node, and the example.
import { EventEmitter, once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { useBrowser } from "../support/browser.js";
import { folderWith, ROOT, start } from "../support/cli.js";
import { chatServer, deadUrl, HANG, score } from "../support/server.js";

const newPage = useBrowser();

async function bundled(options) {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

/** Its first answer is a fault that is retried, which takes the timers. */
const countingServer = () =>
  chatServer({
    actor: [{ status: 500 }, '{"n": "one"}', '{"n": 1}', '{"n": 2}'],
    critic: [score(9)],
  });
const PASSED = /"status":"passed".*"bestTrial":3,"output":\{"n":2\}/;

test("the edge entry is under 260 kB, with nothing of Node and no eval", async () => {
  const code = await bundled({ entryPoints: ["dist/edge/index.js"], platform: "browser" });
  expect(Buffer.byteLength(code)).toBeLessThan(260_000);
  expect(code).not.toMatch(/["']node:|\beval\(|\bFunction\(/);
});

test("it runs in workerd, without Node's modules", async () => {
  const [server, url] = [await countingServer(), await deadUrl()];
  const cwd = folderWith({
    "worker.js": await bundled({
      entryPoints: ["test/cases/edge-program.js"],
      platform: "browser",
    }),
    "config.capnp": `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (
        services = [
          (name = "main", worker = (
            modules = [(name = "worker.js", esModule = embed "worker.js")],
            compatibilityDate = "2025-01-01",
            bindings = [(name = "BASE_URL", text = "${server.url}/v1")],
            globalOutbound = "model")),
          (name = "model", external = (address = "${new URL(server.url).host}", http = ())),
        ],
        sockets = [(name = "http", address = "${new URL(url).host}", http = (), service = "main")]);`,
  });
  const { child } = start("workerd", ["serve", "config.capnp"], { cwd });
  onTestFinished(() => void child.kill());
  const ask = () => fetch(url).then((response) => response.text());
  await expect.poll(ask, { timeout: 20_000 }).toMatch(PASSED);
});

test("it runs in Chromium, under a policy that bars eval", async () => {
  const server = await countingServer();
  const code = await bundled({ entryPoints: ["test/cases/edge-program.js"], platform: "browser" });
  const page = await newPage(server.url);
  const headers = { "content-security-policy": "default-src 'self'; img-src data:" };
  const files = {
    "page.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
    "main.js":
      'import { answer } from "./edge.js"; document.body.append(await answer(location.origin).text());',
    "edge.js": code,
  };
  for (const [name, body] of Object.entries(files))
    await page.route(`**/${name}`, (route) =>
      route.fulfill({
        body,
        headers,
        contentType: name.endsWith(".js") ? "text/javascript" : "text/html",
      }),
    );
  // The browser reports the server's one fault on its console.
  page.removeAllListeners("console");
  await page.goto(`${server.url}/page.html`);
  await page.getByText(PASSED).waitFor();
});

test("the main entry bundles for Node as the docs say", async () => {
  const server = await chatServer({ actor: ['{"n": 2}'] });
  const contents = `import { solve } from "reflexion-ts";
    const options = { ...${JSON.stringify(server.options)}, schema: { type: "object" }, store: "store.db" };
    console.log((await solve("Zähle bis zwei, und dann nicht mehr", options)).status);`;
  const cwd = folderWith({
    "node_modules/.keep": "",
    "app.mjs": await bundled({
      stdin: { contents, resolveDir: ROOT },
      platform: "node",
      external: ["@photostructure/sqlite", "stopword", "node-llama-cpp", "onnxruntime-node"],
      banner: {
        js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
      },
    }),
  });
  for (const name of ["@photostructure", "stopword"])
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  expect(await start(process.execPath, ["app.mjs"], { cwd })).toMatchObject({
    stdout: "passed\n",
    stderr: "",
  });
});

async function exampleApp(served) {
  const server = await chatServer({ served });
  const url = await deadUrl();
  const env = {
    REFLEXION_MODEL: "compat:served",
    REFLEXION_BASE_URL: `${server.url}/v1`,
    REFLEXION_STORE: join(folderWith(), "store.db"),
    PORT: new URL(url).port,
  };
  const serve = async () => {
    const app = start(process.execPath, ["--import", "tsx", "examples/web-app/server.ts"], {
      cwd: ROOT,
      env,
    });
    onTestFinished(() => void app.child.kill());
    await once(app.child.stdout, "data");
    return () => app.child.kill() && app;
  };
  const stop = await serve();
  const page = await newPage(url);
  // The browser reports each request that fails on its console.
  page.removeAllListeners("console");
  await page.goto(url);
  return { server, serve, stop, page, button: (name) => page.getByRole("button", { name }) };
}

test("the example app shows progress, and a draft waits for approval through a restart", async () => {
  const { serve, stop, page } = await exampleApp((_, call) =>
    call === 0 ? "REJECTED ".repeat(60) : `Reply ${call}.`,
  );
  await page.getByRole("button", { name: "Write a reply" }).click();
  await page.getByText("Trial 2 waits for you").waitFor();
  await page.getByText("Trial 1 failed").waitFor();
  expect(await page.content()).not.toContain("REJECTED");
  await stop();
  await serve();
  await page.reload();
  await page.getByLabel("What should change?").fill("Say sorry");
  await page.getByRole("button", { name: "Send back" }).click();
  await page.getByText("Trial 3 waits for you").waitFor();
  await page.getByLabel("Draft").fill("We are <b>sorry</b>.");
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByText("Approved: We are <b>sorry</b>.").waitFor();
});

test("the example app keeps an edit that is refused, or that finds no server", async () => {
  const { server, serve, stop, page, button } = await exampleApp(["A reply."]);
  await button("Write a reply").dblclick();
  await page.getByText("Trial 1 waits for you").waitFor();
  expect(server.requests).toHaveLength(1);
  const approve = async (text, outcome) => {
    await page.getByLabel("Draft").fill(text);
    await button("Approve").click();
    await page.getByText(outcome).waitFor();
    expect(await page.getByLabel("Draft").inputValue()).toBe(text);
  };
  await approve("x".repeat(401), "at most 400 characters");
  await approve("", "The correction is empty");
  await stop();
  await approve("My edit.", "Your draft is kept");
  await serve();
  await button("Approve").click();
  await page.getByText("Approved: My edit.").waitFor();
});

test("the example app goes on after the model's error, a restart and a reload", async () => {
  const gate = new EventEmitter();
  const late = once(gate, "open").then(() => "A reply.");
  const { server, serve, stop, page, button } = await exampleApp(
    (_, call) => [{ status: 401 }, HANG][call] ?? late,
  );
  await button("Write a reply").click();
  await page.getByText("It stopped on an error (model)").waitFor();
  await button("Try again").click();
  await expect.poll(() => server.requests.length).toBe(2);
  await stop();
  await serve();
  await expect.poll(() => server.requests.length, { timeout: 15_000 }).toBe(3);
  await page.reload();
  gate.emit("open");
  await page.getByText("Trial 1 waits for you").waitFor();
});
