// What `write.ts` and the tests both need: the project's folder, the models, and readers of output.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/cli.js";
import { score, sendJson } from "../support/server.js";
import { BRIDGE, DESK, FILES, fixHashes, patchTo, SUMS } from "./cases.js";

/** Node reads these certificates as it starts, which can take longer than a whole command. */
export const QUICK_START = { NODE_EXTRA_CA_CERTS: undefined };

export function writeProject(folder) {
  const server = {
    command: process.execPath,
    args: [join(ROOT, "test/support/mcp-server.mjs")],
    env: { NOTES: join(folder, "notes.txt") },
  };
  const files = { ...FILES, "mcp.json": JSON.stringify({ mcpServers: { test: server } }) };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** With every git tree that the journals name. The remote fixes the scope of its lessons. */
export function makeRepository(folder) {
  const cwd = join(folder, "repository");
  const git = (...args) => execFileSync("git", args, { cwd, stdio: "pipe" });
  git("init", "--object-format=sha1");
  git("config", "remote.origin.url", "https://example.com/sum.git");
  for (const text of [SUMS.wrong, SUMS.fixed, SUMS.broken]) {
    writeFileSync(join(cwd, "sum.js"), text);
    git("add", ".");
    git("write-tree");
  }
}

/** What stands in the SQL for each value that depends on the machine. */
export const placeholders = (folder) => ({
  "{{FOLDER}}": folder,
  ...fixHashes(join(folder, "repository")),
});

const findings = (answer, missing) =>
  JSON.stringify({
    answer,
    reflection: { missing, superfluous: "" },
    search_queries: missing ? ["bridge opening year"] : [],
    is_complete: !missing,
  });
const STEPS = [
  { task: "Choose a greeting", criterion: "It is polite" },
  { task: "Write the card", criterion: "It holds the greeting" },
];

/** Replies that pass. None depends on the order of calls or on the wording of a prompt. */
const MODELS = {
  writer: () => "Hello.",
  critic: () => score(9),
  reflector: () => "Open with a salutation, as the check looks for one.",
  // It knows the desk only from its memory.
  clerk: ({ messages }) =>
    messages.some(({ content }) => content.includes(DESK)) ? DESK : "Nobody",
  adviser: () => `Send every question on lost parcels to ${DESK}.`,
  extractor: () => '{"city":"Oslo"}',
  coder: () => "```js\nfunction double(n) {\n  return 2 * n;\n}\n```",
  patcher: () => patchTo(SUMS.fixed),
  planner: ({ format }) =>
    format?.properties?.steps ? JSON.stringify({ steps: STEPS }) : "Hello.",
  researcher: ({ messages }) =>
    messages.some(({ content }) => content.includes(BRIDGE))
      ? findings("The harbour bridge opened in 1932 [1].", "")
      : findings("It opened long ago.", "The year"),
  agent: ({ messages, tools }) => {
    if (messages.some(({ role }) => role === "tool")) return "It is noted.";
    const { name } = tools.find((tool) => tool.function.name.endsWith("note")).function;
    return { tool_calls: [{ id: "call-1", function: { name, arguments: { text: "tide" } } }] };
  },
};

const vectorOf = (text) => [/bridge/i, /ferry/i, /greet/i, /./].map((word) => +word.test(text));

/** Answers as Ollama, whose address comes from a variable and so is in no stored id or hash. */
export function answer({ path, body }, response, given) {
  if (path === "/api/show") return sendJson(response, 200, { capabilities: ["tools"] });
  if (path === "/api/embed")
    return sendJson(response, 200, { embeddings: body.input.map(vectorOf) });
  const reply = given ?? MODELS[body.model](body);
  const message = typeof reply === "string" ? { content: reply } : reply;
  sendJson(response, 200, { message, done: true, prompt_eval_count: 100, eval_count: 20 });
}

/** The Action, Search, Plan and Step sections of `runs show`, each with the lines under it. */
export function sectionsIn(shown) {
  // A nested run's heading is as far in as a section's text.
  const section = /^( +)(Action|Search|Plan|Step \w+)\n(\1 {2}(?!Run ).*\n)+/gm;
  return (shown.match(section) ?? []).join("");
}

/** The flags in a command's help, as `--name`, or `--name=` if it takes a value. */
export const flagsIn = (help) =>
  Array.from(
    help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)( [<[])?/gm),
    ([, name, value]) => `${name}${value ? "=" : ""}`,
  );
