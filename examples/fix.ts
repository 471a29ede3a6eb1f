// Makes a small repository with a failing test, and has the model patch it.
import { execSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { detectModel } from "reflexion-ts";
import { fix, gate } from "reflexion-ts/patch";

const model = process.env.REFLEXION_MODEL ?? (await detectModel()).model;
const cwd = mkdtempSync(join(tmpdir(), "example-"));
writeFileSync(join(cwd, "add.js"), "exports.add = (a, b) => a - b;\n");
writeFileSync(
  join(cwd, "add.test.js"),
  'require("node:test")("adds", () => require("node:assert").equal(require("./add.js").add(1, 2), 3));\n',
);
execSync(
  "git init -q && git add . && git -c user.name=Ada -c user.email=ada@example.com commit -qm Start",
  { cwd },
);

const check = "node --test";
const { status, output } = await fix("Make add in add.js add", {
  model,
  check,
  cwd,
  budget: { trials: 2 },
});
console.log(`${status}: ${output?.diff}`);
console.log(`The gate on the working tree: ${(await gate({ check, cwd })).status}`);
rmSync(cwd, { recursive: true });
