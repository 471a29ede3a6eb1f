import { readFileSync } from "node:fs";
import { dataPath } from "../data.js";
import { banking77 } from "../memory/banking77.js";
import { geoquery } from "../memory/geoquery.js";
import type { Item, TaskSet } from "../memory/task-set.js";

export interface Workload {
  set: TaskSet;
  /** `run` is one command for each task. */
  command: "run" | "batch";
  instructions: string;
  /** What the memory file holds. */
  examples: Item[];
  /** The output's enum, if it is one. */
  labels?: string[];
  flags: string[];
}

const ONCE = ["--strategy", "single"];
const labels: string[] = JSON.parse(readFileSync(dataPath("banking77/categories.json"), "utf8"));
const LABEL_IT = "Each task is a message from a bank's customer. Give the label that fits it best.";

export const WORKLOADS: Record<string, () => Promise<Workload>> = {
  async instruction() {
    const set = await banking77();
    const shown = set.training.slice(0, 40).map(({ task, answer }) => `${task} => ${answer}`);
    const instructions = [LABEL_IT, "For example:", ...shown].join("\n");
    return { set, command: "run", instructions, examples: [], labels, flags: ONCE };
  },
  async labels() {
    const set = await banking77();
    const flags = [...ONCE, "--embedder", "local"];
    return { set, command: "batch", instructions: LABEL_IT, examples: set.training, labels, flags };
  },
  async "retried-labels"() {
    const set = await banking77();
    const examples = set.training.slice(0, 100);
    const flags = ["--embedder", "local"];
    return { set, command: "batch", instructions: LABEL_IT, examples, labels, flags };
  },
  async "retried-sql"() {
    const set = await geoquery("questionSplit");
    const { instructions } = set.options;
    const flags = ["--max-output-tokens", "120"];
    return { set, command: "batch", instructions, examples: set.training.slice(0, 40), flags };
  },
};
