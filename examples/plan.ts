import { detectModel } from "reflexion-ts";
import { plan, tool } from "reflexion-ts/agents";
import { z } from "zod";

const model = process.env.REFLEXION_MODEL ?? (await detectModel()).model;
const stock = tool({
  description: "Gives how many of an item are in stock.",
  inputSchema: z.object({ item: z.string() }),
  readOnly: true,
  execute: ({ item }) => (/lamp/i.test(item) ? 37 : 0),
});

const { status, output } = await plan("Say how many lamps are in stock.", {
  model,
  tools: { stock },
  // A small model can go on for long.
  maxOutputTokens: 200,
  critic: ({ output }) => output.includes("37"),
});
console.log(`${status}: ${output}`);
