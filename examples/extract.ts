import { detectModel, solve } from "reflexion-ts";
import { z } from "zod";

const email = "Hi, please send 3 desk lamps to our Leeds office. They were 40 pounds each. Ada";

const result = await solve("Extract the order from the email. The total is for all items.", {
  model: process.env.REFLEXION_MODEL ?? (await detectModel()).model,
  documents: [email],
  schema: z.object({
    item: z.string(),
    quantity: z.int(),
    unitPrice: z.number(),
    total: z.number(),
  }),
  critic: ({ output: { quantity, unitPrice, total } }) =>
    quantity * unitPrice === total || {
      passed: false,
      feedback: `The total is ${total}, but ${quantity} × ${unitPrice} is ${quantity * unitPrice}.`,
    },
});

if (result.status === "passed")
  console.log(`passed: ${result.output.quantity} × ${result.output.item}`);
else console.log(`${result.status}: ${result.message}`);
