// `plan`, beside a plain tool agent, on small goals that we wrote: plans.ts SPLIT [react]
import { z } from "zod";
import { plan, react, type Tools, tool } from "../../src/agents/index.js";
import { solve } from "../../src/index.js";
import { callsIn, describeAction } from "../../src/prompts/trajectory.js";
import { cachedModel } from "../cached-model.js";

const lookUp = (
  description: string,
  field: string,
  table: Record<string, unknown>,
): Tools[string] =>
  tool<Record<string, string>>({
    description,
    inputSchema: z.object({ [field]: z.string() }),
    readOnly: true,
    execute(input) {
      const key = Object.keys(table).find((each) =>
        `${input[field]}`.toLowerCase().includes(each.toLowerCase()),
      );
      if (key === undefined) throw new Error(`There is no such ${field}.`);
      return table[key];
    },
  });

const written: string[] = [];
const stock = lookUp("Gives how many of an item are in stock.", "item", {
  lamp: 37,
  chair: 12,
  desk: 0,
});
const price = lookUp("Gives the price of an item, in dollars.", "item", { lamp: 20, chair: 45 });
const weather = lookUp("Gives the temperature in a city, in Celsius.", "city", {
  Oslo: 4,
  Rome: 19,
  Lima: 23,
});
const order = lookUp("Gives an order's status and customer.", "id", {
  "A-17": { status: "shipped", customer: "C-204" },
  "B-52": { status: "lost", customer: "C-311" },
});
const customer = lookUp("Gives a customer's name and city.", "id", {
  "C-204": { name: "Mina Holt", city: "Rome" },
  "C-311": { name: "Omar Reyes", city: "Oslo" },
});
const manager = lookUp("Gives the manager of a team.", "team", {
  billing: "Ines Park",
  design: "Tom Vik",
});
const phone = lookUp("Gives a person's phone extension.", "name", {
  "Ines Park": 4417,
  "Tom Vik": 2093,
});
const file = lookUp("Reads a file.", "path", {
  "app.conf": "host = local\nport = 8143",
  "notes.txt": "Launch is on 9 May.",
});
const multiply = tool({
  description: "Multiplies two numbers.",
  inputSchema: z.object({ a: z.number(), b: z.number() }),
  readOnly: true,
  execute: ({ a, b }) => a * b,
});
const today = tool({
  description: "Gives today's date.",
  readOnly: true,
  execute: () => "14 March 2031",
});
const send = tool({
  description: "Sends a message to a person.",
  inputSchema: z.object({ to: z.string(), text: z.string() }),
  execute: ({ to, text }) => written.push(`${to}: ${text}`) && "Sent.",
});
const reorder = tool({
  description: "Orders more of an item.",
  inputSchema: z.object({ item: z.string(), count: z.number() }),
  execute: ({ item, count }) => written.push(`${item}: ${count}`) && "Ordered.",
});

/** `answer` must match the output, and `write` all that was written. */
type Goal = [goal: string, tools: Tools, answer: RegExp, write?: RegExp];

const GOALS: Record<string, Goal[]> = {
  dev: [
    ["Say how many lamps are in stock.", { stock }, /37/],
    ["What is the name of the customer of order A-17?", { order, customer, stock }, /Mina Holt/],
    ["How many lamps and how many chairs do we have?", { stock, price }, /37.*12/s],
    ["Tell Tom Vik the temperature in Lima.", { weather, send }, /./, /^Tom Vik: .*23[^\n]*$/],
    [
      "If chairs are out of stock, order 10 more. Say how many there were.",
      { stock, reorder },
      /12/,
      /^$/,
    ],
  ],
  test: [
    ["Say how many lamps are in stock.", { stock }, /37/],
    ["Which port does app.conf set?", { file, today }, /8143/],
    [
      "What is the phone extension of the billing team's manager?",
      { manager, phone, send },
      /4417/,
    ],
    [
      "Is it warmer in Oslo or in Rome? Give both temperatures.",
      { weather, today },
      /^(?=.*\b4)(?=.*19)/s,
    ],
    ["What do 13 chairs cost?", { price, stock, multiply }, /585/],
    ["What is the date today?", { today, weather }, /14.*March|March 14/],
    ["Order 5 more desks.", { stock, reorder }, /./, /^desks?: 5$/i],
    ["How warm is it where the customer of order B-52 lives?", { order, customer, weather }, /\b4/],
    [
      "Send Ines Park the launch date that is in notes.txt.",
      { file, send },
      /./,
      /^Ines Park: .*(9 May|May 9)[^\n]*$/,
    ],
    ["What is our whole stock of lamps worth?", { stock, price, multiply }, /740/],
  ],
};

const [split = "", baseline] = process.argv.slice(2);
const model = cachedModel("local:HuggingFaceTB/SmolLM3-3B", ".cache/plans.jsonl");
const totals = { passed: 0, tokens: 0, calls: 0 };
for (const [goal, tools, answer, write = /^$/] of GOALS[split] ?? []) {
  written.length = 0;
  const critic = ({ output }: { output: string }): boolean =>
    answer.test(output) && write.test(written.join("\n"));
  const options = { model, critic, seed: 1, maxOutputTokens: 200, budget: { trials: 1 } };
  const { status, output, usage, trials } = await (baseline
    ? solve(goal, { ...options, actor: react({ tools, protocol: "text", maxSteps: 6 }) })
    : plan(goal, { ...options, tools }));
  totals.passed += Number(status === "passed");
  totals.tokens += usage.inputTokens + usage.outputTokens;
  totals.calls += usage.calls;
  console.log(
    `${status}: ${goal}\n   ${callsIn(trials[0]?.trace)?.map(describeAction).join("; ")}\n   ${output}`,
  );
}
console.log(totals);
