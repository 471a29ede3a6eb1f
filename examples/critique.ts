import { detectModel, rubric, stream } from "reflexion-ts";

const run = stream("Tell customers when the shop is closed for the holidays.", {
  model: process.env.REFLEXION_MODEL ?? (await detectModel()).model,
  draft: "We will be closed for a while soon. Sorry!",
  critic: rubric(["Gives the first and the last day of the closure"]),
  budget: { trials: 1 },
});

for await (const event of run) {
  if (event.type === "verdict" && event.verdict.status !== "unjudged") {
    console.log(`${event.verdict.status}: ${event.verdict.score}/10\n${event.verdict.feedback}`);
  }
  if (event.type === "run-end") console.log(event.result.message);
}
