// How many real schemas are taken: schemas.ts DATA.
import { messageOf } from "../src/core/errors.js";
import { validatorFor } from "../src/critics/schema.js";
import { rowsOf } from "./data.js";

const rows = await rowsOf<{ file: string; schema: Record<string, unknown> }>(
  "schemas/sample.jsonl",
);
let [taken, noticed] = [0, 0];
for (const { file, schema } of rows) {
  try {
    const { validate, notices = [] } = await validatorFor(schema);
    for (const value of [{}, [], "a", 1, null]) await validate(value);
    taken++;
    noticed += Number(notices.length > 0);
    for (const notice of notices) console.error(`${file}: ${notice}`);
  } catch (error) {
    console.error(`${file}: ${messageOf(error)}`);
  }
}
console.log(`${taken} of ${rows.length} are taken, ${noticed} of them with a notice.`);
