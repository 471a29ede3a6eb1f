// The hook at a prompt and at the end of a turn. The user waits for it, so all that is not needed
// by a turn that changes nothing is loaded only when it is.
import { messageOf } from "../core/errors.js";
import type { Lesson } from "../core/lessons.js";
import { findFolders, findRepository } from "../repo/repository.js";
import { storeExists } from "../store/location.js";
import type { HookAnswer } from "./agents.js";
import { currentTree } from "./current-tree.js";
import type { HookEvent } from "./event.js";
import { loadTurn, newRunId, SENT_BACK, saveTurn, type Turn, type TurnSettings } from "./turn.js";
import { describeLessons } from "./words.js";

export interface HookCall {
  event: HookEvent;
  showsMessages: boolean;
  /** Reads the settings that are in force now. */
  settings(): Promise<TurnSettings>;
}

async function lessonsFor(
  task: string,
  { store: location, lessons, cwd }: TurnSettings,
): Promise<Lesson[]> {
  const hasStore = storeExists(location);
  if (!lessons || !task || !(hasStore || lessons.file)) return [];
  const [{ openStore }, { agentLessons }] = await Promise.all([
    import("../store/open.js"),
    import("../memory/lessons/agent-lessons.js"),
  ]);
  const store = await openStore(hasStore ? location : ":memory:");
  const { scope = store.inRepository ? undefined : (await findRepository(cwd)).scope } = lessons;
  return agentLessons(store, { ...lessons, scope })
    .recall({ task }, new AbortController().signal)
    .finally(() => store.close());
}

async function atPrompt({ event, settings: readSettings }: HookCall): Promise<HookAnswer> {
  const { prompt, session, cwd } = event;
  if (prompt.includes(SENT_BACK)) return {};
  const found = findFolders(cwd);
  let message: string | undefined;
  const [repository, tree, { settings, lessons }] = await Promise.all([
    found,
    found.then(currentTree),
    readSettings().then(async (settings) => {
      const lessons = await lessonsFor(prompt, settings).catch((error: unknown) => {
        message = `Reflexion could not recall lessons: ${messageOf(error)}`;
        return [];
      });
      return { settings, lessons };
    }),
  ]);
  const last = loadTurn(repository, session);
  const turn: Turn = { runId: newRunId(), prompt, tree, settings, lessons, state: "working" };
  saveTurn(repository, session, turn);
  if (last?.state === "sent-back") await (await import("./judge-turn.js")).abandonTurn(last);
  return { context: describeLessons(lessons), message };
}

async function atStop({ event: { session, cwd }, showsMessages }: HookCall): Promise<HookAnswer> {
  const repository = await findFolders(cwd);
  const turn = loadTurn(repository, session);
  if (!turn) return { message: "Reflexion did not see this turn's prompt, so it checked nothing." };
  const tree = await currentTree(repository);
  if (tree === turn.tree && turn.state === "working") return {};

  const runId = turn.state === "judging" ? newRunId() : turn.runId;
  saveTurn(repository, session, { ...turn, runId, state: "judging" });
  const { judgeTurn } = await import("./judge-turn.js");
  const { answer, isOver } = await judgeTurn({ ...turn, runId }, showsMessages);
  // Another hook may keep the agent going. What it then changes is judged from here.
  const next: Partial<Turn> = isOver
    ? { runId: newRunId(), tree: await currentTree(repository), state: "working" }
    : { runId, state: "sent-back" };
  saveTurn(repository, session, { ...turn, ...next });
  return answer;
}

export async function answerEvent(call: HookCall): Promise<HookAnswer> {
  const { kind } = call.event;
  return kind === "prompt" ? atPrompt(call) : kind === "stop" ? atStop(call) : {};
}
