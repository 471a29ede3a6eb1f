import { expect, test } from "vitest";
import { toCommand } from "./command.js";
import { byFit, filledSteps, fitTo, isExact } from "./fit.js";
import { describeProcedure, toProcedure } from "./procedure.js";

const POLISH = toProcedure("polish a ring and leave it in the vault", [
  "walk to vault 2",
  "lift ring 3 off vault 2",
  "walk to wheel 1",
  "polish ring 3 on wheel 1",
  "walk to vault 1",
  "leave ring 3 in vault 1",
]);
const LEAVE = toProcedure("leave a cup in the tray", [
  "lift cup 1 off bench 1",
  "leave cup 1 in tray 1",
]);

test.each([
  ["Turn on the red lamp 2", "turn on", ["red lamp"], "Turn on the red lamp"],
  ["go down", "go", ["down"], "go down"],
  ["set dial to 7", "set", ["dial", "7"], "set dial to 7"],
  ["wait", "wait", [], "wait"],
  ["→", "→", [], "→"],
])("%j is read as a verb and its things", (text, verb, names, kind) => {
  const command = toCommand(text);
  expect([command.verb, command.things.map(({ name }) => name), command.kind]).toEqual([
    verb,
    names,
    kind,
  ]);
});

test("the task's words become gaps, but not where a thing merely lay", () => {
  expect(describeProcedure(POLISH).split("\n")).toEqual([
    "1. walk to vault 2",
    "2. lift {ring} 3 off vault 2",
    "3. walk to wheel 1",
    "4. polish {ring} 3 on wheel 1",
    "5. walk to {vault} 1",
    "6. leave {ring} 3 in {vault} 1",
  ]);
});

test("a demonstration's search in vain is dropped", () => {
  const actions = [
    "walk to bin 1",
    "pry bin 1",
    "walk to tray 2",
    "walk to bench 1",
    "lift cup 1 off bench 1",
    "leave cup 1 in tray 1",
  ];
  expect(
    filledSteps(fitTo("leave a fork in the sack", toProcedure("leave a cup in the tray", actions))),
  ).toEqual(["walk to bench", "lift fork off bench", "leave fork in sack"]);
});

test.each([
  ["polish a coin and leave it in the chest", POLISH, true],
  ["Leave a polished coin in some chest.", POLISH, true],
  ["leave a ring in the vault", LEAVE, true],
  ["leave a gold ring in the vault", LEAVE, false],
])(
  "%j is nearest to the procedure of its sort, whatever things they share",
  (task, procedure, exact) => {
    const [best] = [LEAVE, POLISH].map((each) => fitTo(task, each)).sort(byFit);
    expect([best.procedure, isExact(best)]).toEqual([procedure, exact]);
  },
);

test.each([
  ["give Ann apples", ["give Ann apples"], "give Bo pears", "give Bo pears"],
  ["Where is order A-17?", ['order {"id":"A-17"}'], "Where is order ZX-9?", 'order {"id":"ZX-9"}'],
  ["Refund 20 dollars", ['pay {"amount":20}'], "Refund 35 dollars", 'pay {"amount":35}'],
  [
    "lege den Löffel in die Kiste",
    ["lege löffel in kiste"],
    "lege den Hammer in die Tasche",
    "lege Hammer in Tasche",
  ],
])("%j fills in as the new task spells it", (task, actions, other, step) => {
  expect(filledSteps(fitTo(other, toProcedure(task, actions)))).toEqual([step]);
});

test("a task of another sort, or with too few things, does not fit", () => {
  expect(fitTo("sing a song to the crowd", LEAVE)).toBeUndefined();
  expect(fitTo("leave the cup", LEAVE)).toBeUndefined();
});

test("any task and actions give a procedure whose last step is theirs", () => {
  let seed = 1;
  const words = "a the in to 1 2 cup red lift ( $& ü 箱子 and".split(" ");
  const next = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const text = () => Array.from({ length: 1 + next(6) }, () => words[next(words.length)]).join(" ");
  for (let round = 0; round < 1000; round++) {
    const actions = Array.from({ length: 1 + next(5) }, text);
    const procedure = toProcedure(text(), actions);
    expect(procedure.stages.at(-1).step.text).toBe(actions.at(-1));
    const fit = fitTo(text(), procedure);
    if (fit) expect(filledSteps(fit).length).toBeLessThanOrEqual(actions.length);
  }
});
