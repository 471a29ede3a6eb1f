// How the time to read a reply grows with its length, on replies made to be slow. Ten times the
// text should take about ten times as long; a reader that is quadratic takes a hundred times.
// Usage: tsx benchmarks/speed/replies.ts [CHARACTERS of the longer reply] [READER]
import { callsInText } from "../../src/agents/calls-in-text.js";
import { readCall, readTurn } from "../../src/agents/text-protocol.js";
import type { Reply } from "../../src/core/model.js";
import { readCritique } from "../../src/critics/critique.js";
import { extractCode } from "../../src/jobs/code/extract.js";
import { typescript } from "../../src/jobs/code/javascript/language.js";
import { python } from "../../src/jobs/code/python/language.js";
import { rust } from "../../src/jobs/code/rust/language.js";
import { readEdits } from "../../src/jobs/fix/read-edits.js";
import { readAnswer } from "../../src/jobs/research/reply.js";
import { verify } from "../../src/jobs/research/verify.js";
import { toAdvice } from "../../src/memory/lessons/advice.js";
import { previewAnswer, readGiveUp, splitAnswer } from "../../src/prompts/answer.js";
import { withoutFence } from "../../src/prompts/fenced-answer.js";
import { findJson, unwrapToolCall } from "../../src/prompts/json.js";
import { skipReasoning, withoutReasoning } from "../../src/prompts/reasoning.js";
import { printTable } from "../support.js";

const [size = "1000000", only = ""] = process.argv.slice(2);
const F = "```";
/** Below this, the ratio is mostly noise. */
const LEAST_MS = 50;

const reply = (text: string): Reply => ({ text, finish: "stop" });
const tools = [{ name: "a", description: "", inputSchema: { type: "object" } }];
function streamed(text: string, pass: (piece: string) => void): void {
  for (let index = 0; index < text.length; index += 4) pass(text.slice(index, index + 4));
}

function editsOrRefusal(text: string): unknown {
  try {
    return readEdits(text, ["a.py"], ["a.py"]);
  } catch (refusal) {
    return refusal;
  }
}

/** A reader, and the texts in which it looks further. Each run takes the place of the `…`. */
const READERS: Record<string, [read: (text: string) => unknown, ...frames: string[]]> = {
  answer: [
    (text) => [withoutFence(text), splitAnswer(text), readGiveUp(text)],
    `${F}…x`,
    `Here:\n${F}md\n…x\n${F}`,
  ],
  reasoning: [(text) => withoutReasoning(reply(text)), "<|channel|>…"],
  streaming: [(text) => streamed(text, skipReasoning(previewAnswer(() => {}))), "<answer>…"],
  JSON: [(text) => findJson(text, true).map(unwrapToolCall), "{a:…}", '{"a":"…",}', '["a",…]'],
  critique: [(text) => readCritique(reply(text)), "Score: …"],
  research: [(text) => readAnswer(reply(text)), '{"answer":"…"}'],
  claims: [
    (text) => verify(text, [{ n: 1, file: "a", page: 1, text: "Sales were 1." }]),
    "Sales were … [1].",
  ],
  "text protocol": [(text) => readCall(readTurn(text).action ?? text, tools), "Action: a[…x"],
  "calls in text": [(text) => callsInText(text, tools), "<function=a>…</function>", "a(b=…"],
  edits: [editsOrRefusal, `…!\n${F}\nx\n${F}`],
  lesson: [toAdvice, '"…'],
  Python: [(text) => extractCode(text, python), `${F}\nx…x\n${F}`],
  TypeScript: [(text) => extractCode(text, typescript), `${F}\nclass ….\n${F}`],
  Rust: [(text) => extractCode(text, rust), `${F}\nx…x\n${F}`],
};

const RUNS = [
  ...[" ", "\n", "\r\n", " \n", "a", "1", "a ", "A. ", ":", ": ", "*", "/", ",", "`", "~"],
  ...[
    "{",
    "[",
    "{}",
    "{a:1}",
    '{"function":',
    "a:1 ",
    '"',
    "'",
    '\\"',
    "\\'",
    '"a" ',
    "/* ",
    "(/[",
  ],
  ...['r#"', "\\`", `${F}\n`, `${F}a\n`, `${F}\ndef f(): g\n${F}\n`, `${F}\nimport a\n${F}\n`],
  ...["<think>", "<think></think>", "</think> ", "[THINK]", "<answer>", "Answer:", "score: 1 "],
  ...["<tool_call>", "<function=a>", "<parameter=b>", "<<<<<<< SEARCH\n"],
  ...["<<<<<<< SEARCH\n=======\n", "<<<<<<< SEARCH\n=======\n>>>>>>> REPLACE\n"],
];

/** In milliseconds of CPU, which other processes disturb less than the clock. */
function cpuTime(times: number, work: () => unknown): number {
  const before = process.cpuUsage();
  for (let count = 0; count < times; count++) work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / times;
}

const rows: unknown[][] = [];
for (const [name, [read, ...frames]] of Object.entries(READERS)) {
  if (!name.startsWith(only)) continue;
  let slowest = 0;
  let worst = { ratio: 0, input: "" };
  for (const frame of ["…x", ...frames]) {
    for (const run of RUNS) {
      const time = (chars: number, times: number): number => {
        const text = frame.split("…").join(run.repeat(chars / run.length));
        return cpuTime(times, () => read(text));
      };
      let long = time(Number(size), 1);
      const short = long < LEAST_MS ? long : time(Number(size) / 10, 3);
      // One slow reading may be the compiler or the garbage collector.
      for (let again = 0; again < 3 && long > 15 * short; again++)
        long = Math.min(long, time(Number(size), 1));
      slowest = Math.max(slowest, long);
      if (long >= LEAST_MS && long / short > worst.ratio)
        worst = { ratio: long / short, input: JSON.stringify(frame.replace("…", `(${run})…`)) };
    }
  }
  rows.push([name, slowest.toFixed(0), worst.input ? worst.ratio.toFixed(0) : "", worst.input]);
}
printTable([["Reader", "Slowest, ms", "Worst ratio for 10x the text", "On"], ...rows]);
