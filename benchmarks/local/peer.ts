import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { locate } from "../../src/models/local/locate.js";
import { usableCores } from "../../src/system/cores.js";
import { importWithAx } from "../ax.js";
import type { Item } from "../memory/task-set.js";
import { timed } from "../support.js";
import { type Measured, MODEL, WINDOW } from "./command.js";
import type { Workload } from "./workloads.js";

const NAME = "reflexion-benchmark";
/** Ollama knows no template for this model. This one has thinking off. */
const SETTINGS = `TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
<think>

</think>
"""
PARAMETER stop <|im_end|>
PARAMETER num_predict 40
PARAMETER num_ctx ${WINDOW}
PARAMETER num_thread ${usableCores()}
`;

/** Labels the tasks with Ax and `count` examples, on the Ollama at OLLAMA_HOST, which is given our GGUF. */
export async function measureAx(
  workload: Workload,
  items: Item[],
  count: number,
): Promise<Measured> {
  const host = process.env.OLLAMA_HOST;
  if (!host) throw new Error("Start Ollama, and set OLLAMA_HOST to its address and port.");
  const { labeller } = await importWithAx<{
    labeller(options: object): (task: string) => Promise<string>;
  }>("benchmarks/local/ax.mjs");
  const file = await locate(MODEL, { signal: new AbortController().signal });
  writeFileSync(".cache/peers/Modelfile", `FROM ${file}\n${SETTINGS}`);
  execFileSync("ollama", ["create", NAME], { cwd: ".cache/peers", stdio: "pipe" });

  // No two examples have the same label.
  const examples = [...new Map(workload.examples.map((each) => [each.answer, each])).values()];
  const label = labeller({
    ...workload,
    examples: examples.slice(0, count),
    apiURL: `http://${host}/v1`,
    model: NAME,
  });
  let right = 0;
  const ms = await timed(async () => {
    for (const [at, { task, isRight }] of items.entries()) {
      right += Number(isRight(await label(task)));
      console.error(`Ax: ${right} of ${at + 1} right, ${Math.round(process.uptime())} s`);
    }
  });
  execFileSync("ollama", ["stop", NAME], { stdio: "pipe" });
  return { seconds: ms / 1000, right };
}
