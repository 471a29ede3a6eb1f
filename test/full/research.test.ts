import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { filing } from "../support/documents.js";
import { CAPABLE } from "../support/real-models.js";

test("research runs on a real model, over an index with real embeddings", async () => {
  const { reflexion } = project({
    "docs/acme.pdf": filing("Acme", "143,313"),
    "docs/pets.md": "Dogs are welcome in the office on Fridays.",
  });
  expect(
    (
      await reflexion(["search", "May I bring my puppy?", "--docs", "docs", "--top", "1", "--json"])
    ).json(),
  ).toMatchObject([{ file: "docs/pets.md" }]);

  const flags = [
    "--model",
    `local:${CAPABLE}`,
    "--max-trials",
    "2",
    "--max-output-tokens",
    "400",
    "--words",
    "15",
    "--seed",
    "1",
    "--json",
  ];
  const { json, stderr } = await reflexion([
    "research",
    "What were Acme's net sales in Q1 2024?",
    flags,
  ]);
  expect(json(), stderr).toMatchObject({
    status: "passed",
    output: { answer: expect.stringContaining("143,313"), citations: [{ file: "docs/acme.pdf" }] },
  });
});
