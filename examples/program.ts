// A recurring task: named once, scored, improved and run. No model can guess the teams' names.
import { detectModel, program } from "reflexion-ts";
import { z } from "zod";

const triage = program({
  name: "triage",
  instruction: "Name the team for this ticket, and the item that it is about.",
  input: z.object({ message: z.string() }),
  output: z.object({ team: z.enum(["falcon", "otter", "heron"]), item: z.string() }),
  model: process.env.REFLEXION_MODEL ?? (await detectModel()).model,
  temperature: 0,
  maxOutputTokens: 60,
  lessons: { file: ".cache/triage.jsonl" },
});

const rowsAbout = (items: string): Record<string, string>[] =>
  items.split(" ").flatMap((item) => [
    { message: `My ${item} has not arrived.`, team: "heron", item },
    { message: `I was charged twice for the ${item}.`, team: "otter", item },
    { message: `How do I clean this ${item}?`, team: "falcon", item },
  ]);
const training = rowsAbout("lamp desk chair shelf rug clock mirror sofa bed stool bench vase");
const test = rowsAbout("kettle blanket");

const before = await triage.evaluate(test);
console.log("Before:", before.message);
console.log((await triage.learn(training, { methods: ["examples"] })).message);
console.log("After:", (await triage.evaluate(test, { baseline: before })).message);

const result = await triage.run({ message: "My new toaster has still not arrived." });
if (result.status === "passed") console.log(result.output.team, result.output.item);
