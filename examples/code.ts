import { detectModel } from "reflexion-ts";
import { code } from "reflexion-ts/code";

const model = process.env.REFLEXION_MODEL ?? (await detectModel()).model;
const { status, output } = await code(
  "Write initials(name): the first letter of each word, in capitals.",
  {
    model,
    lang: "javascript",
    tests: 'assert.equal(initials("ada lovelace"), "AL");',
  },
);
console.log(`${status}: ${output}`);
