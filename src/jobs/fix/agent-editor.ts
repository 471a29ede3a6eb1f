import { AgentOutput } from "../../coding-agents/agent-output.js";
import { AgentUsage } from "../../coding-agents/agent-usage.js";
import type { Launch } from "../../coding-agents/presets.js";
import { type Budget, NO_USAGE, tokensOf } from "../../core/budget.js";
import { ReflexionError, usageError } from "../../core/errors.js";
import type { Price } from "../../core/model.js";
import type { Context } from "../../core/roles.js";
import { clip, plural } from "../../core/text.js";
import { couldNotRun } from "../../critics/command.js";
import { toMessages } from "../../prompts/prompt.js";
import { redact } from "../../system/secrets.js";
import { runShell } from "../../system/shell.js";
import { printable } from "../../system/terminal.js";
import type { Editor } from "./actor.js";

/** An environment variable holds 128 KB on Linux. */
const PROMPT_TOKENS = 25_000;
const TRACE_CHARS = 4000;

interface AgentSettings {
  launch(checks: readonly string[]): Launch;
  checks: readonly string[];
  instructions: string | undefined;
  timeoutSeconds: number;
  /** For an agent that reports tokens but no dollars. */
  price: Price | undefined;
  budget: Budget | undefined;
}

/** Counts what one run of the agent spent, and says so if some of that is not known. */
function charge(
  spent: AgentUsage,
  hasEvents: boolean,
  { usd, tokens }: Budget,
  context: Context,
): void {
  const { usage, isWhole } = spent.take();
  if (usage && isWhole) {
    context.charge(usage, `The agent used ${plural(tokensOf(usage), "token")}.`);
    return;
  }
  const hasBudget = (usd ?? tokens) !== undefined;
  const cause = usage
    ? "Part of the agent's usage cannot be read"
    : "The agent reported no usage that can be read";
  const total = hasBudget ? "budget" : "run's usage";
  const message = `${cause}, so it may have spent more than the ${total} counts.`;
  // A command that prints no JSON may be a plain script, which costs nothing.
  if (!hasEvents) {
    if (hasBudget && context.trial === 1) context.notice(message);
    return;
  }
  // An unknown cost would end a run that has a budget in dollars.
  const known = usage ?? { ...NO_USAGE, calls: 1, usd: usd === undefined ? null : 0 };
  context.charge({ ...known, estimated: true }, message);
}

/** Any command as the editor. Its word that it succeeded counts for nothing. */
export function agentEditor(settings: AgentSettings): Editor {
  const { launch, checks, instructions, timeoutSeconds, price, budget = {} } = settings;
  const spent = new AgentUsage(price);
  return async ({ place, prompt }, context) => {
    const { command, env: own, allowed = [] } = launch(checks.map(place.adapt));
    const request = [
      instructions,
      ...prompt,
      {
        label: "To run the checks, give these commands exactly, as others may be refused",
        text: allowed.join("\n") || undefined,
      },
      "Edit the files in the current folder.",
    ];
    const { content: input = "", attachments: [file] = [] } =
      toMessages(undefined, request, PROMPT_TOKENS)[0] ?? {};
    if (file)
      throw usageError(
        `An agent's prompt is text, and cannot hold ${file.name}. Name the file in the goal.`,
      );
    context.requireBudget();

    const env = {
      ...place.env,
      ...own,
      REFLEXION_PROMPT: Buffer.from(input.replaceAll("\0", "")).subarray(0, 120_000).toString(),
    };
    const shown = (text: string): string => redact(printable(text));
    let progress = "";
    const reader = new AgentOutput(spent, (text) => {
      progress = clip(progress + text, 100 * TRACE_CHARS);
      context.preview(shown(text));
    });
    const { exitCode, timedOut, output } = await runShell(command, {
      cwd: place.cwd,
      env,
      input,
      signal: context.signal,
      timeoutSeconds,
      onStdout: (text) => reader.push(text),
    }).finally(() => {
      reader.end();
      charge(spent, reader.hasEvents, budget, context);
    });

    const plain = reader.hasEvents ? output.replace(/^\{.*\n?/gm, "") : output;
    const trace = clip(shown(reader.hasEvents ? progress : output).trim(), TRACE_CHARS);
    const said = clip(shown(reader.error ?? (plain.trim() || progress)).trim(), TRACE_CHARS);
    const problem = couldNotRun(command, exitCode, said, "agent");
    if (problem) throw new ReflexionError("role", problem);
    if (timedOut)
      return {
        trace: trace || undefined,
        failure: `The agent timed out after ${timeoutSeconds} s, and was stopped.`,
      };
    const hasFailed = exitCode !== 0 || reader.error !== undefined;
    return {
      trace: trace || undefined,
      error: hasFailed ? said || `It exited ${exitCode}.` : undefined,
    };
  };
}
