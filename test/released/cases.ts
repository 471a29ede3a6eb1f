// What the released stores hold. `write.ts` has a release do each case, and the tests repeat it.
import { createHash } from "node:crypto";
import { join } from "node:path";

/** Oldest first. Each has a folder here, with what it wrote. */
export const RELEASES = ["493f240", "62d9fed"];
/** Whether `release` can do what came with the release `since`. */
export const has = (release, since = RELEASES[0]) =>
  RELEASES.indexOf(release) >= RELEASES.indexOf(since);

/** In a script: the model's usual reply, a killed process, and a refusal that ends the run. */
export const [USUAL, KILL, REFUSE] = [Symbol("usual"), Symbol("kill"), Symbol("refuse")];
/** Cannot be read, so the role asks again: its first call is recorded, and it has not returned. */
const EMPTY = "";
/** As EMPTY, for a role that wants JSON. */
const NO_JSON = "?";

export const SUMS = {
  broken: "exports.sum = (list) => list.reduce((a, b) => a + b);\n",
  wrong: "exports.sum = (list) => list.reduce((a, b) => a + b, 1);\n",
  fixed: "exports.sum = (list) => list.reduce((a, b) => a + b, 0);\n",
};
export const patchTo = (text) => `sum.js\n\`\`\`js\n${text}\`\`\``;
export const BRIDGE = "The harbour bridge opened in 1932.";
export const DESK = "parcel-desk";

const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

const CITY = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

export const FILES = {
  "style.txt": "Use plain words.\n",
  "double.test.js": "assert.equal(double(2), 4);\n",
  "docs/bridge.md": `# Bridge\n\n${BRIDGE}\n`,
  "docs/ferry.md": "# Ferry\n\nThe ferry leaves every hour.\n",
  "tasks.jsonl": lines({ id: "a", task: "Greet Ada" }, { id: "b", task: "Greet Bo" }),
  "bench.jsonl": lines({ id: "a", task: "Greet Cy", check: "grep -q Hello", expected: "Hello." }),
  "acme.jsonl": lines({ id: "a", task: "Greet Di" }, { id: "b", task: "Greet Ed" }),
  "terms.txt": "A guest is greeted at the door.\n".repeat(65),
  "city.json": JSON.stringify(CITY),
  "parcels.jsonl": lines(
    ...Array.from({ length: 12 }, (_, n) => ({ task: `Who has lost parcel ${n}?`, answer: DESK })),
  ),
  "repository/sum.js": SUMS.broken,
  "repository/check.sh": 'grep -q ", 0)" sum.js || { echo "sum([]) is not 0"; exit 1; }\n',
};

const JUDGES = ["--critic-model", "ollama:critic", "--reflector-model", "ollama:reflector"];
const command = (name, argument, model, ...flags) => [
  ...[name, argument, "--model", `ollama:${model}`],
  ...JUDGES,
  ...flags,
];
const models = (model) => ({
  model: `ollama:${model}`,
  criticModel: "ollama:critic",
  reflectorModel: "ollama:reflector",
});
const versioned = () => Object.assign(() => true, { identity: "v1" });

const CHECK = ["--check", "grep -q Hello || { echo 'The greeting lacks a salutation'; exit 1; }"];
const REFLECTING = ["--strategy", "reflexion"];
const QUESTION = "When did the harbour bridge open?";
export const GOAL = "Make sum accept an empty list";
export const REPOSITORY_LESSON = "Start reduce from 0, so that sum accepts an empty list.";
export const LOST_PARCEL = "Who has lost parcel 99?";
export const MEMORY_FILE = "memory.jsonl";

/** The release's `hash`, for objects whose keys are in order. It must not follow the source. */
const hash = (value) =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);

/** The `critic` of each fix's identity, which depends on where the repository is. */
export function fixHashes(root) {
  const parts = (edits) => ["fix", root, ["sh check.sh"], null, null, [], edits, null, null, null];
  return {
    "{{FIX_HASH}}": hash([parts(null), 8]),
    "{{TEST_EDITS_HASH}}": hash([parts(true), 8]),
    "{{OWN_CRITIC_HASH}}": hash([{ $wrapper: parts(null), wrapped: "v1" }, 8]),
  };
}

/**
 * Each is done twice: `NAME-finished` to its end, and `NAME-stopped` until `stopped` stops it. A
 * script gives the replies to a run's first calls. A job has `args` or, in the library, `call`.
 */
const JOBS = {
  run: {
    args: command(
      ...["run", "Greet the reader", "writer", ...CHECK, ...REFLECTING],
      ...["--rubric", "Polite", "--context", "style.txt", "--instructions", "Be brief."],
      ...["--scope", "greetings", "--recall", "recent"],
    ),
    finished: { script: ["Go away."] },
    stopped: { script: ["Go away.", USUAL, USUAL, NO_JSON, KILL] },
  },
  agent: {
    args: command("run", "Note the word tide", "agent", "--mcp-config", "mcp.json"),
    stopped: { script: [USUAL, KILL] },
  },
  code: {
    args: command(
      ...["code", "double(n) gives twice n", "coder", "--tests", "double.test.js"],
      ...["--rubric", "Short", "--sandbox", "restricted"],
    ),
    stopped: { script: [USUAL, NO_JSON, REFUSE] },
  },
  fix: {
    folder: "repository",
    args: command("fix", GOAL, "patcher", "--check", "sh check.sh"),
    stopped: { script: [patchTo(SUMS.wrong), USUAL, EMPTY, KILL] },
  },
  research: {
    only: "sqlite",
    args: command("research", QUESTION, "researcher", "--docs", "docs"),
    stopped: { script: [USUAL, NO_JSON, REFUSE] },
  },
  plan: {
    args: command("plan", "Write a greeting card", "planner"),
    // The plan, the first step and its critique, the second step, and half of its critique.
    stopped: { script: [USUAL, USUAL, USUAL, USUAL, NO_JSON], budget: ["--budget-tokens", "600"] },
  },
  typed: {
    call: ({ solve, allOf, rubric, equals }, options) =>
      solve("Name a city", {
        ...{ ...options, ...models("extractor") },
        schema: CITY,
        critic: allOf(equals({ city: "Oslo" }), rubric("A real city")),
      }),
    stopped: { script: [USUAL, NO_JSON, REFUSE] },
  },
  reviewed: {
    call: ({ solve, human }, options) =>
      solve("Greet the reviewer", { ...options, ...models("writer"), critic: human(versioned()) }),
    stopped: { script: [EMPTY, REFUSE] },
  },
  "own-critic": {
    folder: "repository",
    call: ({ fix }, options, cwd) =>
      fix(GOAL, {
        ...{ ...options, ...models("patcher") },
        ...{ cwd, check: "sh check.sh", critic: versioned() },
      }),
    stopped: { script: [EMPTY, REFUSE] },
  },
  retriever: {
    only: "postgres",
    call: ({ research }, options) =>
      research(QUESTION, {
        ...{ ...options, ...models("researcher") },
        retriever: () => [{ file: "bridge.md", page: 1, text: BRIDGE }],
      }),
    stopped: { script: [USUAL, NO_JSON, REFUSE] },
  },
  "second-trial": {
    since: "62d9fed",
    args: command(
      ...["run", "Note the word tide, and say so", "agent", "--mcp-config", "mcp.json"],
      ...["--check", "grep -q noted", ...REFLECTING, "--scope", "tides"],
    ),
    // A call of the tool, a wrong answer, a reflection, and the same call in the second trial.
    stopped: { script: [USUAL, "Done.", USUAL, USUAL, KILL] },
  },
  "allow-test-edits": {
    since: "62d9fed",
    folder: "repository",
    args: command("fix", GOAL, "patcher", "--check", "sh check.sh", ...REFLECTING),
    // The release was given the first, and its upgrade step gives the second. Both runs need the
    // upgrade of their stored flags and identity.
    flags: ["--allow-test-edits"],
    flagsToday: ["test-edit", "test-setup", "expected-file", "checker-config"].flatMap((kind) => [
      "--allow",
      kind,
    ]),
    finished: { script: [patchTo(SUMS.wrong), REPOSITORY_LESSON, USUAL, REPOSITORY_LESSON] },
    stopped: { script: [patchTo(SUMS.wrong), USUAL, EMPTY, KILL] },
  },
  "library-scope": {
    since: "62d9fed",
    call: ({ solve, equals }, options) =>
      solve("Greet the buyer", {
        ...{ ...options, ...models("writer") },
        ...{ critic: equals("Hello."), lessons: { scope: "acme" } },
      }),
    stopped: { script: [EMPTY, REFUSE] },
  },
  "no-lessons": {
    since: "62d9fed",
    args: command("run", "Greet the seller", "writer", ...CHECK, "--scope", "acme", "--no-lessons"),
    stopped: { script: [EMPTY, REFUSE] },
  },
  "memory-file": {
    since: "62d9fed",
    args: command(
      ...["run", LOST_PARCEL, "clerk", "--check", `grep -q ${DESK}`],
      ...["--scope", "examples", "--memory", MEMORY_FILE],
    ),
    stopped: { script: [EMPTY, REFUSE] },
  },
};

const greeting = (whom, scope, ...flags) =>
  command("run", `Greet the ${whom}`, "writer", ...CHECK, "--scope", scope, ...flags);
const withApproval = ({ allOf, approval, equals }) => ({
  ...models("writer"),
  critic: allOf(equals("Hello."), approval()),
});
const awaitingApproval = (task) => ({
  optionsOf: withApproval,
  call: (library, options) => library.solve(task, { ...options, ...withApproval(library) }),
});

/** Each is done once, and then given its `review`, if it has one. All came with 62d9fed. */
const SINGLE_RUNS = {
  finished: {
    "short-document": {
      args: greeting("guest", "hotel", "--examples", "2", "--context", "style.txt"),
    },
    "long-document": {
      args: greeting("porter", "hotel", "--examples", "2", "--context", "terms.txt"),
    },
    accepted: { args: greeting("baker", "shops"), review: ["--accept"] },
    corrected: { args: greeting("grocer", "shops"), review: ["--correct", "Hello, grocer."] },
    // It teaches a lesson, which the review makes a candidate again.
    rejected: {
      args: greeting("tailor", "shops", ...REFLECTING),
      script: ["Go away."],
      review: ["--reject", "A tailor is greeted by surname"],
    },
    approved: { args: greeting("judge", "court", "--approval"), review: ["--accept"] },
  },
  waiting: {
    "first-draft": { args: greeting("clerk", "court", "--approval"), draft: "Hello." },
    "second-draft": {
      args: greeting("jury", "court", "--approval", ...REFLECTING),
      script: ["Hello, you.", USUAL, "Hello, all."],
      review: ["--reject", "There are twelve of them"],
      draft: "Hello, all.",
    },
    schema: {
      args: command("run", "Name a port", "extractor", "--schema", "city.json", "--approval"),
      draft: { city: "Oslo" },
    },
    library: { ...awaitingApproval("Greet the usher"), draft: "Hello." },
  },
  // The decision is kept, and the program has not run again.
  decided: { library: { ...awaitingApproval("Greet the witness"), review: ["--accept"] } },
};

/** The runs in one of a release's stores that are "finished", "stopped", "waiting" or "decided". */
export function runsOf(release, kind, state) {
  const jobs = Object.entries(JOBS).filter(
    ([, { only = kind, since }]) =>
      only === kind && has(release, since) && ["finished", "stopped"].includes(state),
  );
  const singles = has(release, "62d9fed") ? Object.entries(SINGLE_RUNS[state] ?? {}) : [];
  return [...jobs, ...singles].map(([name, job]) => ({
    ...{ id: `${name}-${state}`, folder: "" },
    ...{ ...job, ...job[state] },
  }));
}

/** Fails twice, and so leaves a candidate lesson. It recalls by meaning, and so leaves vectors. */
export const FAILED = {
  id: "run-failed",
  folder: "",
  args: command(
    ...["run", "Greet the mayor", "writer", ...CHECK, ...REFLECTING, "--max-trials", "2"],
    ...["--scope", "letters", "--embedder", "ollama:embedder", "--withhold", "0.01"],
  ),
  script: ["Go away.", "Address an official by title before anything else.", "Leave."],
};

/** None is given an id, so each finds its runs by the id that it derives. */
export const BENCH = command("bench", "bench.jsonl", "writer", "--strategies", "single,auto");
/** Each method is learned in a scope of its name. The stores hold the runs of the first. */
export const METHODS = ["examples", "lessons", "instruction"];
export const learnBy = (method) => [
  ...["learn", "parcels.jsonl", "--model", "ollama:clerk", "--reflector-model", "ollama:adviser"],
  ...["--methods", method, "--scope", method, "--memory", MEMORY_FILE],
];

/** Each is done by the command's `args`, and by a `call` of the library. */
export const batchesOf = (release) =>
  [{ file: "tasks.jsonl" }, { file: "acme.jsonl", scope: "acme", since: "62d9fed" }]
    .filter(({ since }) => has(release, since))
    .map(({ file, scope }) => ({
      file,
      args: command(
        ...["batch", file, "writer", ...CHECK, "--budget-tokens", "9000"],
        ...(scope ? ["--scope", scope] : []),
      ),
      async call({ batch, equals }, store, folder) {
        const results = [];
        const options = { store, ...models("writer"), critic: equals("Hello.") };
        if (scope) options.lessons = { scope };
        for await (const result of batch(join(folder, file), options)) results.push(result);
        return results;
      },
    }));

/** The runs whose `runs show` has sections for actions, searches, a plan or its steps. */
export const shownRunsOf = (release, kind) =>
  runsOf(release, kind, "finished")
    .map(({ id }) => id)
    .filter((id) => /^(agent|research|retriever|plan)-/.test(id));
