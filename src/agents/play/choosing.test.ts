import { expect, test } from "vitest";
import { farm, grid, preferring, workshop } from "../../../test/support/text-worlds.js";
import { exampleBook, openStore, solve } from "../../index.js";
import { optionsOf } from "../../prompts/options.js";
import { scriptedModel } from "../../testing/index.js";
import { play } from "../index.js";
import { shorten } from "./shorten.js";
import { Survey } from "./survey.js";

const DEMONSTRATIONS = {
  "leave a cup in the rack": [
    "walk to crate 1",
    "pry crate 1",
    "lift cup 1 off crate 1",
    "walk to rack 1",
    "leave cup 1 in rack 1",
  ],
  "polish a ring and leave it in the vault": [
    "walk to bench 1",
    "lift ring 2 off bench 1",
    "walk to wheel 1",
    "polish ring 2 on wheel 1",
    "walk to vault 1",
    "leave ring 2 in vault 1",
  ],
};
const promptOf = ({ messages }) => messages.at(-1).content;
const actionsOf = ({ trace }) => trace.map(({ action }) => action);

async function taught(demonstrations = DEMONSTRATIONS) {
  const store = await openStore(":memory:");
  const book = exampleBook(store);
  for (const [goal, actions] of Object.entries(demonstrations))
    await book.add(goal, JSON.stringify(actions));
  const run = (goal, world, model, { maxSteps, ...options } = {}) =>
    solve(goal, {
      model,
      store,
      lessons: { examples: 1 },
      strategy: "reflexion",
      ...play(world, { maxSteps }),
      ...options,
    });
  return { book, run };
}

test("the procedure of the task's sort is followed with no call, although another shares its things", async () => {
  const { run, book } = await taught();
  const world = workshop({ "cup 4": "bench 1", "ring 1": "bench 1" }, ["cup", true, "rack"]);
  const result = await run("polish a cup and leave it in the rack", world, scriptedModel([]));
  expect(result).toMatchObject({ status: "passed", usage: { calls: 0 } });
  expect(result.output).toHaveLength(6);
  // Only the one that was followed is credited, and the win is not kept as a second copy of it.
  expect((await book.list()).map(({ uses, passes }) => [uses, passes])).toEqual([
    [0, 0],
    [1, 1],
  ]);
  expect(world.resets).toBe(1);
});

test("the model says where to look, and code looks into what is shut", async () => {
  const { run } = await taught();
  const model = preferring(/crate/);
  const { output } = await run(
    "polish a fork and leave it in the vault",
    workshop({ "fork 1": "crate 2" }, ["fork", true, "vault"]),
    model,
  );
  expect(output.slice(0, 6)).toEqual([
    "walk to bench 1",
    "walk to crate 1",
    "pry crate 1",
    "walk to crate 2",
    "pry crate 2",
    "lift fork 1 off crate 2",
  ]);
  expect(model.calls).toHaveLength(1);
  expect(promptOf(model.calls[0])).toContain("looking for: fork");
});

test("a new wording is put to the model as one word, and its win is then known", async () => {
  const { run, book } = await taught();
  const model = preferring(/polish/);
  const world = () => workshop({ "fork 1": "bench 1" }, ["fork", true, "rack"]);
  expect((await run("leave a shiny fork in the rack", world(), model)).trials).toHaveLength(1);
  expect(promptOf(model.calls[0])).toContain('"shiny"');
  expect((await book.list()).at(-1).steps).toContain("polish {fork} 1 on wheel 1");
  expect(await run("leave a shiny fork in the rack", world(), scriptedModel([]))).toMatchObject({
    status: "passed",
  });
});

const POLISHING = {
  "polish a ring and leave it in the vault":
    DEMONSTRATIONS["polish a ring and leave it in the vault"],
};
const DESCRIBED = { "leave a shiny ring in the vault": Object.values(POLISHING)[0] };
const deedsOf = ({ output }) => output.filter((action) => !/^(walk|pry)/.test(action));

test.each([
  ["its verb", POLISHING],
  ["a word that describes the thing", DESCRIBED],
])("a step that only the procedure's own task asked for, by %s, is left out", async (_, known) => {
  const { run } = await taught(known);
  const world = workshop({ "fork 1": "bench 1" }, ["fork", false, "rack"]);
  const result = await run("leave a fork in the rack", world, scriptedModel([]));
  expect(deedsOf(result)).toEqual(["lift fork 1 off bench 1", "leave fork 1 in rack 1"]);
});

test.each([
  ["does", /is dusty/, ["lift", "polish", "leave"]],
  ["does not", /is not dusty/, ["lift", "leave"]],
])("such a step is kept only if it %s do what a new word says", async (_, reply, verbs) => {
  const { run } = await taught(POLISHING);
  const world = workshop({ "fork 1": "bench 1" }, ["fork", false, "rack"]);
  const result = await run("leave a dusty fork in the rack", world, preferring(reply, /wheel/));
  expect(deedsOf(result).map((action) => action.split(" ")[0])).toEqual(verbs);
});

test("a step that neither task names is kept, whatever other words differ", async () => {
  const { run } = await taught({ "please leave a ring in the vault": Object.values(POLISHING)[0] });
  for (const goal of ["leave a fork in the rack", "kindly leave a fork in the rack"]) {
    const world = workshop({ "fork 1": "bench 1" }, ["fork", true, "rack"]);
    expect((await run(goal, world, scriptedModel([]))).output).toHaveLength(6);
  }
});

test("a step that was left out by mistake is taken at the next trial", async () => {
  const { run } = await taught(POLISHING);
  const world = workshop({ "fork 1": "bench 1" }, ["fork", true, "rack"]);
  const model = preferring(/were left out/, /^no$/);
  const { trials } = await run("leave a fork in the rack", world, model, { maxSteps: 6 });
  expect(trials.map(({ state }) => state.won)).toEqual([false, true]);
  expect(trials[0].reflection).toContain("with the steps that were left out");
});

test.each(["polish a fork and leave it in the rack", "leave a shiny fork in the rack"])(
  "a step that the procedure lacks is sought before its last: %s",
  async (goal) => {
    const { run, book } = await taught({
      "leave a cup in the rack": DEMONSTRATIONS["leave a cup in the rack"],
    });
    const world = workshop({ "fork 1": "bench 1" }, ["fork", true, "rack"]);
    const { status } = await run(goal, world, preferring(/wheel/), { strategy: "single" });
    expect(status).toBe("passed");
    expect((await book.list()).at(-1).steps).toContain("polish {fork} 1 on wheel 1");
  },
);

test("two of a kind are two things, and the second is fetched from where it was seen", async () => {
  const one = (n) => [
    "walk to bench 1",
    `lift cup ${n} off bench 1`,
    "walk to rack 1",
    `leave cup ${n} in rack 1`,
  ];
  const { run } = await taught({ "leave two cups in the rack": [...one(1), ...one(2)] });
  const world = workshop({ "fork 1": "bench 2", "fork 2": "bench 2" }, ["none", false, "vault"]);
  const { trials } = await run("leave two forks in the vault", world, preferring(/bench/), {
    strategy: "single",
    maxSteps: 9,
  });
  expect(actionsOf(trials[0]).slice(4)).toEqual([
    "leave fork 1 in vault 1",
    "walk to bench 2",
    "lift fork 2 off bench 2",
    "walk to vault 1",
    "leave fork 2 in vault 1",
  ]);
});

test.each([
  ["leave two forks in the vault", 2, false],
  ["leave 3 forks in the vault", 3, false],
  ["leave one fork in the vault", 1, false],
  ["leave two polished forks in the vault", 2, true],
])(
  "a procedure for one thing is followed for each of several: %s",
  async (goal, count, isPolished) => {
    const { run } = await taught({
      "leave a cup in the rack": DEMONSTRATIONS["leave a cup in the rack"],
    });
    const forks = Object.fromEntries(
      [1, 2, 3, 4].map((n) => [`fork ${n}`, `bench ${1 + (n % 2)}`]),
    );
    const world = workshop(forks, ["none", false, "vault"]);
    const left = new Set();
    const counting = {
      reset() {
        left.clear();
        return world.reset();
      },
      step(action) {
        if (/^leave fork \d in vault/.test(action)) left.add(action);
        return { ...world.step(action), won: left.size === count };
      },
    };
    const model = preferring(/wheel/, /bench/);
    const { status, output } = await run(goal, counting, model, { strategy: "single" });
    expect(status).toBe("passed");
    expect(output.filter((action) => action.startsWith("lift"))).toHaveLength(count);
    expect(output.filter((action) => action.startsWith("polish"))).toHaveLength(
      isPolished ? count : 0,
    );
  },
);

test("a long win is cut to what mattered in few replays, though its place was opened long before", async () => {
  const world = workshop({ "ring 1": "bench 2" }, ["ring", false, "crate 3"]);
  const rounds = Array(12).fill([
    "walk to rack 1",
    "whistle",
    "walk to vault 1",
    "walk to wheel 1",
  ]);
  const actions = [
    ...["walk to crate 3", "whistle", "pry crate 3", ...rounds.flat()],
    ...["walk to bench 2", "lift ring 1 off bench 2", "walk to crate 3", "leave ring 1 in crate 3"],
  ];
  const seen = [world.reset(), ...actions.map((action) => ({ action, ...world.step(action) }))];
  const { signal } = new AbortController();
  expect(await shorten(world, signal, "leave a ring in the crate", actions, seen)).toEqual([
    "walk to crate 3",
    "pry crate 3",
    ...actions.slice(-4),
  ]);
  expect(world.resets).toBeLessThan(20);
});

test("a reflection names what was searched in vain, and the next trial goes elsewhere; a retry does not", async () => {
  const { run } = await taught();
  const go = (strategy) =>
    run(
      "leave a fork in the vault",
      workshop({ "fork 1": "wheel 1" }, ["fork", false, "vault"]),
      preferring(/crate/, /bench/),
      { strategy, maxSteps: 7, budget: { trials: 3 } },
    );
  const { status, trials } = await go("reflexion");
  expect(status).toBe("passed");
  expect(trials[0].reflection).toMatch(
    /"lift fork" never became possible. Searched in vain: crate 1, crate 2, bench 1/,
  );
  expect(actionsOf(trials[1])).not.toContain("walk to crate 1");
  expect((await go("retry")).status).toBe("failed");
});

test("after a procedure that was done in vain, the next trial follows another, straight to what was found", async () => {
  const { run } = await taught({
    "leave a cup in the rack": DEMONSTRATIONS["leave a cup in the rack"],
    "please leave a ring in the vault": Object.values(POLISHING)[0],
  });
  const world = workshop({ "fork 1": "bench 2" }, ["fork", true, "vault"]);
  const model = preferring(/bench/, /^no$/);
  const { trials, status } = await run("leave a fork in the vault", world, model, { maxSteps: 8 });
  expect(trials[0].reflection).toMatch(
    /Every step was taken.*\nNext time: Follow the procedure for "please leave a fork/,
  );
  expect([status, actionsOf(trials[1])[0]]).toEqual(["passed", "walk to bench 2"]);
});

test("a step that was not found at the likeliest places is sought at the others in the next trial", async () => {
  const { run } = await taught({
    "leave a cup in the rack": DEMONSTRATIONS["leave a cup in the rack"],
  });
  const world = workshop({ "fork 1": "crate 1" }, ["fork", true, "vault"]);
  const model = preferring(/everywhere else/, /^no$/, /^(bench|rack|vault)/);
  const { trials } = await run("leave a shiny fork in the vault", world, model, { maxSteps: 10 });
  expect(trials[0].reflection).toContain('No step for "shiny" was found by walk to bench');
  expect(trials.map(({ state }) => state.won)).toEqual([false, true]);
  expect(actionsOf(trials[1])).not.toContain("walk to bench 1");
});

test("with no procedure, a trial improves on the last, and its win leaves only the steps that mattered", async () => {
  const { run, book } = await taught({});
  const world = workshop({ "nail 1": "bench 1", "ring 1": "bench 2" }, ["ring", true, "vault"]);
  const model = preferring(/^yes$/, /lift|polish|leave/, /bench/, /wheel/, /vault/);
  const { status, trials } = await run("polish a ring and leave it in the vault", world, model, {
    maxSteps: 12,
  });
  expect(trials[0].reflection).toMatch(/other things: "lift nail 1 off bench 1".*Leave alone/s);
  expect(status).toBe("passed");
  const [{ output }] = await book.list();
  expect(JSON.parse(output)).toEqual([
    "walk to bench 2",
    "lift ring 1 off bench 2",
    "walk to wheel 1",
    "polish ring 1 on wheel 1",
    "walk to vault 1",
    "leave ring 1 in vault 1",
  ]);
  expect(world.step("whistle").won).toBe(true);
});

test("without examples, a win is not played again", async () => {
  const world = workshop({ "ring 1": "bench 1" }, ["ring", false, "vault"]);
  const store = await openStore(":memory:");
  const model = preferring(/lift|leave/, /^no$/, /bench/, /vault/);
  const { status } = await solve("leave a shiny ring in the vault", {
    model,
    store,
    strategy: "single",
    ...play(world),
  });
  expect([status, world.resets]).toEqual(["passed", 1]);
});

test("a procedure that keeps failing its own sort of task is retired, and not for other sorts", async () => {
  const { run, book } = await taught({
    "leave a cup in the rack": DEMONSTRATIONS["leave a cup in the rack"],
  });
  const lose = async (goal) => {
    for (let time = 0; time < 3; time++)
      await run(goal, workshop({}, ["cup", false, "rack"]), preferring(), {
        strategy: "single",
        maxSteps: 3,
      });
    return (await book.list())[0].status;
  };
  expect(await lose("polish a cup and leave it in the rack")).toBe("active");
  expect(await lose("leave a fork in the rack")).toBe("retired");
});

const ROOMS = [
  ["hall", "study", "attic"],
  ["yard", "shed", "cellar"],
];

test.each(ROOMS.flat())(
  "rooms behind gates are searched until the gem is found in the %s",
  async (room) => {
    const { run } = await taught({
      "Grab the gem": ["raise gate to east", "head east", "grab gem"],
    });
    const { trials, status } = await run("Grab the gem", grid(ROOMS, room), preferring(), {
      strategy: "single",
    });
    expect([status, trials.length]).toEqual(["passed", 1]);
  },
);

test("a step that changed nothing is not offered again, and one that lost is not taken again", async () => {
  const actions = ["hum", "jump", "knock", "leave"];
  const world = {
    reset: () => ({ text: "A door.", actions }),
    step: (action) => ({
      text: "Nothing happens.",
      actions,
      done: action === "jump",
      won: action === "leave",
    }),
  };
  const model = preferring();
  const { trials } = await solve("Get out", { model, strategy: "reflexion", ...play(world) });
  expect(trials.map(actionsOf)).toEqual([
    ["hum", "jump"],
    ["knock", "leave"],
  ]);
  expect(optionsOf(model.calls[1].schema)).toEqual(["jump", "knock", "leave"]);
});

test("a step that moves on is offered again, although the offers stay the same", async () => {
  let room = 0;
  const sight = () => ({
    text: `You are in room ${room}.`,
    actions: ["east", "west"],
    won: room === 4,
  });
  const world = {
    reset() {
      room = 0;
      return sight();
    },
    step(action) {
      room += action === "east" ? 1 : -1;
      return sight();
    },
  };
  const { output } = await solve("Reach room 4", { model: preferring(/east/), ...play(world) });
  expect(output).toEqual(Array(4).fill("east"));
});

test("among thousands of commands, no question has more than sixty", async () => {
  const actions = ["rub", "tap", "wipe"].flatMap((verb) =>
    Array.from({ length: 700 }, (_, at) => `${verb} tile ${at}`),
  );
  const world = {
    reset: () => ({ text: "Tiles.", actions }),
    step: (action) => ({ text: "Ok.", actions, won: action === "tap tile 654" }),
  };
  const model = preferring(/654/, /^tap/);
  expect((await solve("Tap tile 654", { model, ...play(world) })).output).toEqual(["tap tile 654"]);
  expect(Math.max(...model.calls.map(({ schema }) => optionsOf(schema).length))).toBe(60);
});

test("a resumed trial goes on with the choices that it had made", async () => {
  const { run } = await taught();
  const go = (model) =>
    run(
      "leave a fork in the vault",
      workshop({ "fork 1": "wheel 1" }, ["fork", false, "vault"]),
      model,
      { runId: "r" },
    );
  expect((await go(scriptedModel(["rack", new Error("down")]))).stopReason).toBe("error");
  const { output } = await go(scriptedModel(["wheel"]));
  expect(output.slice(2, 5)).toEqual([
    "walk to rack 1",
    "walk to wheel 1",
    "lift fork 1 off wheel 1",
  ]);
});

test("where no commands are listed, the procedure is advice", async () => {
  const { run } = await taught();
  const model = scriptedModel(["Action: win"]);
  await run(
    "leave a fork in the vault",
    { reset: () => ({ text: "Hi" }), step: () => ({ text: "", won: true }) },
    model,
  );
  expect(promptOf(model.calls[0])).toContain("leave fork in vault");
});

test("actions that are no list of strings are refused", async () => {
  const world = {
    reset: () => ({ text: "Hi", actions: "east, west" }),
    step: () => ({ text: "" }),
  };
  expect((await solve("Go", { model: preferring(), ...play(world) })).message).toMatch(
    /list of strings/,
  );
});

test.each([
  [{ "broad bean": "loft chest", spade: "shed", pea: "barn" }, "meadow"],
  [{ "broad bean": "meadow", spade: "cellar", "green bean": "shed" }, "meadow"],
  [{ "broad bean": "cellar", spade: "orchard" }, "orchard"],
  [{ "broad bean": "barn", spade: "barn chest" }, "porch"],
])("a tool is fetched and a place is reached, where things lie at %j", async (things, target) => {
  const { run, book } = await taught({
    "Sow the pea in the orchard": [
      "visit barn",
      "unlatch chest",
      "pick up pea",
      "visit shed",
      "pick up spade",
      "visit orchard",
      "sow pea",
    ],
  });
  const model = preferring();
  const { status, output } = await run(
    `Sow the broad bean in the ${target}`,
    farm(things, ["broad bean", target]),
    model,
    { strategy: "single" },
  );
  expect(status).toBe("passed");
  expect(output.filter((action) => !/^(visit|unlatch)/.test(action))).toEqual([
    "pick up broad bean",
    "pick up spade",
    "sow broad bean",
  ]);
  // No room is searched twice for one thing, and the model is asked for nothing but rooms.
  const search = output
    .slice(0, output.indexOf("pick up broad bean"))
    .filter((action) => action.startsWith("visit"));
  expect(new Set(search).size).toBe(search.length);
  expect(model.calls.every((call) => promptOf(call).includes("looking for"))).toBe(true);
  expect((await book.list())[0].passes).toBe(1);
});

test("a task may name its place before its thing", async () => {
  const { run } = await taught();
  const world = workshop({ "fork 1": "crate 1" }, ["fork", false, "vault"]);
  expect((await run("In the vault, leave a fork", world, scriptedModel([]))).output).toHaveLength(
    5,
  );
});

test("where a step is on offer before it can work, the next trial leaves out nothing that leads up to it", async () => {
  const { run } = await taught({ "Fill the jug": ["visit barn", "visit well", "fill jug"] });
  let at = "";
  const sight = () => ({
    text: `You are in the ${at}.`,
    actions: ["visit barn", "visit well", ...(at === "porch" ? [] : ["fill pail"])],
  });
  const world = {
    reset() {
      at = "porch";
      return sight();
    },
    step(action) {
      if (action === "fill pail") return { ...sight(), text: "Hm.", won: at === "well" };
      at = action.slice("visit ".length);
      return sight();
    },
  };
  const { trials } = await run("Fill the pail", world, preferring(), { maxSteps: 3 });
  expect(trials.map(actionsOf)[1]).toEqual(["visit barn", "visit well", "fill pail"]);
});

test("a procedure for a task of quite other words is not followed", async () => {
  const { run } = await taught();
  const goal =
    "Good morning, apprentice! Today the foreman wants somebody to leave that fork inside our vault";
  const world = workshop({ "fork 1": "bench 1" }, ["fork", false, "vault"]);
  const { trials } = await run(goal, world, preferring(/lift|leave/, /^no$/, /bench/, /vault/));
  expect(trials.map(({ state }) => [state.won, state.followed])).toEqual([[true, undefined]]);
});

test("after the only procedure has proved to be of another sort, what it got done is kept", async () => {
  const { run } = await taught({
    "leave a cup in the rack": DEMONSTRATIONS["leave a cup in the rack"],
  });
  const world = workshop({ "fork 1": "bench 2" }, ["fork", true, "vault"]);
  const model = preferring(/^no$/, /polish|leave/, /wheel/, /bench/);
  const { trials } = await run("leave a shiny fork in the vault", world, model, { maxSteps: 8 });
  expect(actionsOf(trials[1])).toEqual([
    "walk to bench 2",
    "lift fork 1 off bench 2",
    "walk to wheel 1",
    "polish fork 1 on wheel 1",
    "walk to vault 1",
    "leave fork 1 in vault 1",
  ]);
});

test("a tool that showed no effect in one trial is still on offer in the next", () => {
  const survey = new Survey();
  const world = workshop({ "ring 1": "bench 1" }, ["ring", true, "vault"]);
  const take = (action) => survey.add({ action, ...world.step(action) });
  for (const _ of ["first trial", "second"]) {
    survey.add(world.reset());
    for (const action of ["walk to bench 1", "lift ring 1 off bench 1", "walk to wheel 1"])
      take(action);
    const polish = survey.offers.find(({ verb }) => verb === "polish");
    expect(survey.isIdle(polish)).toBe(false);
    take(polish.text);
    expect(survey.isIdle(polish)).toBe(true);
  }
});

test("the model is told what it holds and where it has been", async () => {
  const world = workshop({ "ring 1": "bench 1" }, ["ring", false, "vault"]);
  const model = preferring(/lift/, /^no$/, /bench/);
  await solve("lift a ring", { model, strategy: "single", ...play(world, { maxSteps: 4 }) });
  expect(model.calls.map(promptOf).join()).toMatch(
    /You lift ring 1 off bench 1[^,]*Already searched:\s+"""\s+bench 1/,
  );
});

test("a verb of the task that was searched for is used once it is on offer, whatever the model would say", async () => {
  const world = workshop({ "ring 1": "bench 1" }, ["ring", true, "vault"]);
  const model = preferring(/^no$/, /lift|leave/, /^none/, /bench/, /wheel/);
  const goal = "leave a polished ring in the vault";
  expect((await solve(goal, { model, strategy: "single", ...play(world) })).status).toBe("passed");
});
