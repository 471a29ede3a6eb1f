// Compiled by types.test.ts, and never run.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  allOf,
  attempt,
  command,
  equals,
  giveUp,
  human,
  program,
  rubric,
  solve,
  stream,
} from "reflexion-ts";
import { scriptedActor } from "reflexion-ts/testing";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const text = await solve("task", {
  model: "ollama:m",
  critic: allOf(({ output }) => output.includes("a"), rubric("Good"), command("true"), human()),
});
if (text.status === "passed") expectTypeOf(text.output).toEqualTypeOf<string>();
if (text.status === "unjudged") expectTypeOf(text.output).toEqualTypeOf<string | null>();

const typed = await solve("task", {
  model: createOpenAICompatible({ name: "m", baseURL: "" })("m"),
  schema: z.object({ total: z.number() }),
  critic: allOf(({ output }) => output.total > 0, rubric("Good")),
});
if (typed.status === "passed") expectTypeOf(typed.output).toEqualTypeOf<{ total: number }>();
if (typed.status === "failed") expectTypeOf(typed.output).toEqualTypeOf<unknown>();

const own = await solve(
  { n: 2 },
  {
    actor: async ({ task }) => (task.n > 9 ? giveUp("Too big") : attempt([task.n], { state: 1 })),
    critic: ({ task, output }) => output[0] === task.n,
  },
);
if (own.status === "passed") expectTypeOf(own.output).toEqualTypeOf<number[]>();

await solve("task", { actor: ({ task }) => task.length, critic: allOf(command("true"), human()) });

const streamed = await stream("task", { actor: scriptedActor([1]), critic: equals(1) }).result;
if (streamed.status === "passed") expectTypeOf(streamed.output).toEqualTypeOf<number>();

const drafted = await solve("task", { model: "ollama:m", draft: "text" });
if (drafted.status === "passed") expectTypeOf(drafted.output).toEqualTypeOf<string>();

// @ts-expect-error: the critic is for another type of output
await solve("task", { actor: () => 1, critic: ({ output }: { output: string }) => output === "" });

const triage = program({
  name: "triage",
  input: z.object({ message: z.string() }),
  output: z.object({ team: z.enum(["billing", "shipping"]) }),
  critic: ({ task, output }) => task.message.includes(output.team),
});
const routed = await triage.run({ message: "Late" });
if (routed.status === "passed")
  expectTypeOf(routed.output.team).toEqualTypeOf<"billing" | "shipping">();
// @ts-expect-error: an input has the type of its schema
await triage.run({ text: "Late" });
for await (const each of triage.batch("rows.csv"))
  if (each.status === "passed")
    expectTypeOf(each.output.team).toEqualTypeOf<"billing" | "shipping">();
const echoed = await program({ name: "echo" }).run("text");
if (echoed.status === "passed") expectTypeOf(echoed.output).toEqualTypeOf<string>();
