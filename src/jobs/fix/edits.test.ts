import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/cli.js";
import { applyEdits } from "./edits.js";
import { readEdits } from "./read-edits.js";

test("an edit replaces just its lines, whatever is in them", () => {
  const root = folderWith();
  const line = fc.string().map((text) => `x${text.trim()}`);
  const property = fc.property(line, line, (old, fresh) => {
    applyEdits(root, [{ path: "a.txt", replace: `top\n${old}\nend\n` }]);
    applyEdits(
      root,
      readEdits(
        `Here:\n\na.txt\n\`\`\`\n<<<<<<< SEARCH\n${old}\n=======\n${fresh}\n>>>>>>> REPLACE\n\`\`\``,
        ["a.txt"],
        [],
      ),
    );
    expect(readFileSync(join(root, "a.txt"), "utf8")).toBe(`top\n${fresh}\nend\n`);
  });
  fc.assert(property, { seed: 10, numRuns: 100 });
});

test("edits are all made or none, and never through a link or into .git", () => {
  const root = folderWith({ "a.txt": "one\none\n" });
  symlinkSync(folderWith(), join(root, "link"));
  const good = { path: "a.txt", search: "one\none\n", replace: "two\n" };
  for (const path of ["link/new.txt", ".git/config", "../new.txt"]) {
    expect(() => applyEdits(root, [good, { path, search: "", replace: "x" }])).toThrow(
      /outside the tree/,
    );
  }
  expect(() => applyEdits(root, [{ ...good, search: "one\n" }])).toThrow(/2 times/);
  expect(readFileSync(join(root, "a.txt"), "utf8")).toBe("one\none\n");
});

test("a file is never cut at an inner fence, nor given a placeholder, a mark or other line endings", () => {
  const root = folderWith({ "a.md": "old\n", "a.py": "a = 1\r\nb = 2\nc = 3\r\n" });
  const edit = (reply) => applyEdits(root, readEdits(reply, ["a.md", "a.py"], ["a.md", "a.py"]));
  const read = (name) => readFileSync(join(root, name), "utf8");
  const block = (search, replace) =>
    `a.py\n<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`;
  edit("a.md\n```md\nRun:\n```sh\nls\n```\nDone.\n```");
  expect(read("a.md")).toBe("Run:\n```sh\nls\n```\nDone.\n");
  expect(() => edit("a.md\n```\nRun:\n```\nls\n```\nDone.\n```")).toThrow(/four backticks/);
  expect(() => edit("a.py\n```py\na = 5\n# ... rest unchanged\n```")).toThrow(/placeholder/);
  expect(() => edit(block("b = 2", "b = 4\n=======\nb = 5"))).toThrow(/mark/);
  edit(block("a = 1\nb = 2", "a = 7\nb = 2"));
  expect(read("a.py")).toBe("a = 7\r\nb = 2\nc = 3\r\n");
});
