// `docs: "folder/"` would index files. Here a function gives the one passage that there is.
import { detectModel } from "reflexion-ts";
import { research, toMarkdown, verifyAnswer } from "reflexion-ts/research";

const model = process.env.REFLEXION_MODEL ?? (await detectModel()).model;
const text = "Returns are accepted within 30 days of delivery.";
const retriever = () => [{ file: "terms.md", page: 1, text }];

const { status, output } = await research("How long do I have to return an item?", {
  model,
  retriever,
  words: 20,
});
console.log(`${status}: ${output && toMarkdown(output)}`);

const checked = await verifyAnswer("Returns are accepted within 90 days.", {
  retriever,
  judge: "none",
});
console.log(checked.output?.unsupported);
