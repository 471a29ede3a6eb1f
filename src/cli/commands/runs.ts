import { tokensOf } from "../../core/budget.js";
import type { EventOf } from "../../core/events.js";
import { asText, shellWord, toJson } from "../../core/text.js";
import { type ShownEvent, withSummaries } from "../../present/effects.js";
import { describeCall, formatDate } from "../../present/words.js";
import { describeTask } from "../../prompts/chat.js";
import { describeExample } from "../../prompts/prompt.js";
import type { CommandInput } from "../config.js";
import { EXIT } from "../exit.js";
import {
  formatVerdict,
  headedTable,
  indent,
  oneLine,
  type Palette,
  paletteFor,
  print,
  printJson,
  printStyled,
} from "../print.js";
import { requireRun, withStore } from "../stores.js";
import { summarise } from "../summary.js";

const DEFAULT_LIMIT = 20;

export async function list({ flags }: CommandInput): Promise<number> {
  // A script gets every run unless it asks for fewer.
  const limit = flags.limit ?? (flags.json ? undefined : DEFAULT_LIMIT);
  const runs = await withStore(flags, (store) => store.runs.list({ limit, scope: flags.scope }));
  if (flags.json) printJson(runs);
  else if (runs.length === 0) print('No runs yet. Start one with: reflexion run "TASK"');
  else {
    const paint = paletteFor(process.stdout);
    const rows = runs.map((run) => [
      run.runId,
      formatDate(run.startedAt),
      run.review
        ? `${run.review}ed`
        : run.stopReason && run.stopReason !== run.status
          ? `${run.status} (${run.stopReason})`
          : run.status,
      `${run.trials ?? "-"}`,
      run.usage ? `${tokensOf(run.usage)}` : "-",
      oneLine(run.title, Math.max(20, (process.stdout.columns || 130) - 72)),
    ]);
    const style = (cell: string, _row: number, column: number): string => {
      if (column !== 2) return cell;
      if (/^(passed|accepted)/.test(cell)) return paint.green(cell);
      return /^(failed|rejected)/.test(cell) ? paint.red(cell) : paint.yellow(cell);
    };
    const heading = ["ID", "STARTED", "STATUS", "TRIALS", "TOKENS", "TASK"];
    printStyled(headedTable([heading, ...rows], style));
    if (runs.length === limit)
      process.stderr.write(`The newest ${limit}; for more, raise --limit.\n`);
  }
  return EXIT.passed;
}

export async function show({ args: [runId = ""], flags }: CommandInput): Promise<number> {
  const run = await withStore(flags, (store) => requireRun(store, runId, flags));
  const end = run.events.find(
    (event): event is EventOf<"run-end"> => event.type === "run-end" && !event.parentId,
  );
  if (flags.events) for (const event of run.events) print(toJson(event));
  else if (flags.json) printJson({ ...run, ...end?.result });
  else {
    const paint = paletteFor(process.stdout);
    const lines = withSummaries(run.events).flatMap((event) =>
      describe(event, paint, flags.prompts === true).map((text) =>
        event.parentId ? text.replace(/^/gm, "    ") : text,
      ),
    );
    const id = shellWord(runId);
    const killed = `Killed. To go on: reflexion resume ${id}`;
    if (!end) lines.push("", run.status === "running" ? "Still running." : killed);
    if (!flags.prompts)
      lines.push(paint.dim(`For the prompts sent: reflexion runs show ${id} --prompts`));
    printStyled(lines);
  }
  return EXIT.passed;
}

function describe(event: ShownEvent, paint: Palette, prompts: boolean): string[] {
  const section = (title: string, text: string): string[] =>
    text ? [`  ${paint.cyan(title)}`, indent(text, "    ")] : [];
  switch (event.type) {
    case "run-start":
      return [
        paint.bold(`Run ${event.runId}`) +
          paint.dim(
            [event.model, event.scope && `scope ${event.scope}`]
              .map((each) => (each ? ` · ${each}` : ""))
              .join(""),
          ),
        ...section("Task", describeTask(event.task)),
      ];
    case "lessons-recalled":
      return event.lessons.flatMap(({ id, text, withheld }) =>
        section(`Lesson ${id}${withheld ? " (withheld)" : ""}`, text),
      );
    case "examples-recalled":
      return [
        ...section("Learned instruction", event.instruction ?? ""),
        ...event.examples.flatMap((example) =>
          section(
            `Example ${example.id}${example.withheld ? " (withheld)" : ""}`,
            describeExample(example),
          ),
        ),
      ];
    case "lessons-learned":
      return event.lessons.flatMap(({ id, text }) => section(`Learned ${id}`, text));
    case "trial-start":
      return ["", paint.bold(`Trial ${event.trial}`)];
    case "attempt": {
      const { output, trace } = event.attempt;
      return [
        ...section("Trace", trace === undefined ? "" : asText(trace)),
        ...section("Output", asText(output)),
      ];
    }
    case "verdict": {
      const { verdict, repeatOf } = event;
      const words = verdict.status === "unjudged" ? verdict.reason : verdict.feedback;
      return [
        `  ${formatVerdict(verdict, paint, repeatOf)}`,
        ...(words ? [indent(words, "    ")] : []),
      ];
    }
    case "reflection":
      return section("Reflection", event.text);
    case "effect": {
      if (!event.summary) return [];
      const { title, headline, body = "" } = event.summary;
      return section(title, prompts ? asText(event.value) : `${headline}\n${body}`.trim());
    }
    case "notice":
      return [paint.yellow(indent(event.message, "  ! "))];
    case "model-call": {
      const line = paint.dim(`  ${describeCall(event)}`);
      if (!prompts) return [line];
      const { request, reply } = event;
      return [
        line,
        ...request.messages.flatMap(({ role, content }) => section(`Prompt (${role})`, content)),
        ...section("Reasoning", reply.reasoning ?? ""),
        ...section("Reply", reply.text),
      ];
    }
    case "run-end":
      return ["", ...summarise(event.result, event.elapsedMs, paint)];
    default:
      return [];
  }
}
