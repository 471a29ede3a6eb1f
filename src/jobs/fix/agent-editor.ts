import { AgentOutput } from "../../coding-agents/agent-output.js";
import { tokensOf } from "../../core/budget.js";
import { ReflexionError, usageError } from "../../core/errors.js";
import type { Price } from "../../core/model.js";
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
  command: string;
  instructions: string | undefined;
  timeoutSeconds: number;
  /** For an agent that reports tokens but no dollars. */
  price: Price | undefined;
  hasBudget: boolean;
}

/** Any command as the editor. Its word that it succeeded counts for nothing. */
export function agentEditor(settings: AgentSettings): Editor {
  const { command, instructions, timeoutSeconds, price, hasBudget } = settings;
  return async ({ place, prompt }, context) => {
    const request = [instructions, ...prompt, "Edit the files in the current folder."];
    const { content: input = "", attachments: [file] = [] } =
      toMessages(undefined, request, PROMPT_TOKENS)[0] ?? {};
    if (file)
      throw usageError(
        `An agent's prompt is text, and cannot hold ${file.name}. Name the file in the goal.`,
      );
    context.requireBudget();

    const env = {
      ...place.env,
      REFLEXION_PROMPT: Buffer.from(input.replaceAll("\0", "")).subarray(0, 120_000).toString(),
    };
    const shown = (text: string): string => redact(printable(text));
    let progress = "";
    const reader = new AgentOutput(price, (text) => {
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
      const { usage } = reader;
      if (usage) context.charge(usage, `The agent used ${plural(tokensOf(usage), "token")}.`);
    });
    if (hasBudget && !reader.usage && context.trial === 1)
      context.notice("The agent reported no usage, so what it spends is not in the budget.");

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
