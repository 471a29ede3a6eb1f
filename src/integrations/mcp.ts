import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { turnBeingMended } from "../coding-agents/turn.js";
import type { ModelLike } from "../core/model.js";
import type { Critic } from "../core/roles.js";
import { toJson } from "../core/text.js";
import { allOf } from "../critics/combinators.js";
import { rubric } from "../critics/rubric.js";
import { search } from "../documents/search.js";
import { NODE_HOST } from "../host.js";
import { researchJob, solveJob } from "../jobs/registry.js";
import { toMarkdown } from "../jobs/research/markdown.js";
import { agentLessons } from "../memory/lessons/agent-lessons.js";
import type { LessonOptions } from "../memory/options.js";
import { findFolders } from "../repo/repository.js";
import type { RunOptions, SolveOptions } from "../run/options.js";
import { runJob } from "../run/run-job.js";
import type { Store } from "../store/store.js";
import { manifest } from "../system/manifest.js";

/** All of it comes from the person who starts the server. A client names no command, path, model or scope. */
interface McpSettings {
  store: Store;
  options: RunOptions<unknown>;
  lessons: LessonOptions;
  /** Asked for only when a tool needs one. */
  model(): Promise<ModelLike>;
  /** Judges every draft. */
  critic?: Critic<unknown, unknown>;
  criticNeedsModel: boolean;
}

const words = (about: string, most = 200_000): z.ZodString =>
  z.string().trim().min(1).max(most).describe(about);
const answer = (data: Record<string, unknown>): CallToolResult => ({
  content: [{ type: "text", text: toJson(data) }],
  structuredContent: data,
});

export function mcpServer(settings: McpSettings): McpServer {
  const { store, options, lessons, model, critic, criticNeedsModel } = settings;
  const server = new McpServer({ name: "reflexion", version: manifest().version });
  const memory = agentLessons(store, lessons);

  server.registerTool(
    "recall_lessons",
    {
      description:
        "Gives what earlier work on similar tasks has taught. Call it before a task, and again with the error after a failure.",
      inputSchema: {
        task: words("What you are about to do"),
        feedback: words("The error that you met").optional(),
      },
      annotations: { readOnlyHint: true },
    },
    async (query, { signal }) => answer({ lessons: await memory.recall(query, signal) }),
  );

  server.registerTool(
    "record_lesson",
    {
      description:
        "Keeps one piece of general advice for later tasks. Call it once you have fixed a mistake and seen the fix work.",
      inputSchema: {
        text: words("The advice, in a sentence or two; not this task's answer", 1000),
        pattern: words("The error that it answers").optional(),
        task: words("The task that taught it").optional(),
      },
      annotations: { destructiveHint: false, idempotentHint: true },
    },
    async (draft, { signal }) => {
      const turn = await findFolders(process.cwd()).then(turnBeingMended, () => undefined);
      return answer(await memory.record({ ...draft, runId: turn?.runId }, signal));
    },
  );

  server.registerTool(
    "critique",
    {
      description:
        "Judges a draft by this server's checks and your rubric. `basis` says what a pass rests on; `unjudged` is no pass.",
      inputSchema: {
        task: words("What the draft should do"),
        draft: z.string().max(2_000_000),
        rubric: words("Criteria for a model critic").optional(),
      },
      annotations: { destructiveHint: false },
    },
    async ({ task, draft, rubric: criteria }, { signal }) => {
      const own = criteria || !critic ? rubric(criteria) : undefined;
      const call: SolveOptions<unknown, unknown> = {
        ...options,
        store,
        signal,
        draft,
        lessons: false,
        strategy: "single",
        model: own || criticNeedsModel ? await model() : undefined,
        critic: own && critic ? allOf(critic, own) : (own ?? critic),
      };
      const { runId, trials, message } = await runJob(solveJob, task, call, NODE_HOST);
      const verdict = trials[0]?.verdict;
      if (verdict && verdict.status !== "unjudged") return answer({ runId, ...verdict });
      return answer({ runId, status: "unjudged", reason: message });
    },
  );

  server.registerTool(
    "search",
    {
      description: "Finds passages in the indexed documents, each with its file and page.",
      inputSchema: {
        query: words("What to look for"),
        top: z.number().int().min(1).max(50).optional(),
      },
      annotations: { readOnlyHint: true },
    },
    async ({ query, top }, { signal }) =>
      answer({ passages: await search(store, query, { scope: options.scope, top, signal }) }),
  );

  server.registerTool(
    "research",
    {
      description:
        "Answers a question from the indexed documents. Only with the status `passed` were all citations and figures borne out.",
      inputSchema: { question: words("The question") },
      annotations: { destructiveHint: false },
    },
    async ({ question }, { signal, sendNotification, _meta }) => {
      const progressToken = _meta?.progressToken;
      let progress = 0;
      const call: RunOptions = {
        ...options,
        store,
        signal,
        model: await model(),
        onEvent({ type }) {
          if (progressToken === undefined || type !== "model-call") return;
          sendNotification({
            method: "notifications/progress",
            params: { progressToken, progress: ++progress },
          }).catch(() => {});
        },
      };
      const result = await runJob(researchJob, question, call, NODE_HOST);
      const { runId, status, message, output } = result;
      return answer({ runId, status, message, ...output, answer: output && toMarkdown(output) });
    },
  );
  return server;
}
