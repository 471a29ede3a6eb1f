// The hook at a prompt and at the end of a turn. The user waits for it, so all that is not needed
// by a turn that changes nothing is loaded only when it is.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { messageOf } from "../core/errors.js";
import type { Lesson } from "../core/lessons.js";
import { findFolders, findRepository, type RepositoryFolders } from "../repo/repository.js";
import { Trees } from "../repo/trees.js";
import { storeExists } from "../store/location.js";
import type { HookAnswer } from "./agents.js";
import { currentTree } from "./current-tree.js";
import type { HookEvent } from "./event.js";
import {
  isShared,
  loadTurn,
  newRunId,
  recentTurns,
  SENT_BACK,
  saveTurn,
  type Turn,
  type TurnSettings,
} from "./turn.js";
import { describeLessons } from "./words.js";

export interface HookCall {
  event: HookEvent;
  showsMessages: boolean;
  /** Reads the settings that are in force now. */
  settings(): Promise<TurnSettings>;
}

const markOf = ({ head }: RepositoryFolders): Turn["since"] => ({ time: Date.now(), head });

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

/** What a new turn is compared with: the files as they are, unless the last turn's work was never judged. */
async function startOf(
  repository: RepositoryFolders,
  last: Turn | undefined,
  tree: string,
): Promise<Pick<Turn, "tree" | "since">> {
  if (last && last.state !== "ended") return { tree: last.tree, since: last.since };
  if (!last?.left || last.left === last.tree) return { tree, since: markOf(repository) };
  const { withChanges } = await import("./turn-base.js");
  const base =
    last.tree && (await withChanges(new Trees(repository), last.tree, [last.left, tree], tree));
  return { tree: base, since: last.since };
}

async function atPrompt({ event, settings: readSettings }: HookCall): Promise<HookAnswer> {
  const { prompt, session, cwd, isNotice, turnId, transcript } = event;
  if (prompt.includes(SENT_BACK)) return {};
  const found = findFolders(cwd);
  let message: string | undefined;
  const [repository, tree, { settings, lessons }] = await Promise.all([
    found,
    found.then(currentTree),
    readSettings().then(async (settings) => {
      const lessons = await lessonsFor(isNotice ? "" : prompt, settings).catch((error: unknown) => {
        message = `Reflexion could not recall lessons: ${messageOf(error)}`;
        return [];
      });
      return { settings, lessons };
    }),
  ]);
  const last = loadTurn(repository, session) ?? enteredTurn(repository, session);
  if (last && (isNotice || (turnId && turnId === last.turnId)))
    saveTurn(repository, last.state === "ended" ? { ...last, state: "working" } : last);
  else {
    const start = await startOf(repository, last, tree);
    const { root } = repository;
    const given = { session, root, prompt, turnId, transcript, settings, lessons };
    saveTurn(repository, { ...given, ...start, runId: newRunId(), state: "working" });
    if (last?.state === "sent-back") await (await import("./judge-turn.js")).abandonTurn(last);
  }
  return { context: describeLessons(lessons), message };
}

/** The session's turns that go on in the repository's other worktrees. */
function turnsElsewhere(repository: RepositoryFolders, session: string): Turn[] {
  // Most repositories have one work tree, and a prompt is not kept waiting for the records of all.
  if (!existsSync(join(repository.gitDir, "worktrees"))) return [];
  return recentTurns(repository).flatMap(({ turn }) =>
    turn.session === session &&
    turn.state !== "ended" &&
    turn.root !== repository.root &&
    existsSync(turn.root)
      ? turn
      : [],
  );
}

/** The turn in a worktree that the agent has entered since its prompt. */
function enteredTurn(repository: RepositoryFolders, session: string): Turn | undefined {
  const [other] = turnsElsewhere(repository, session);
  if (!other) return undefined;
  const { root } = repository;
  return {
    ...other,
    root,
    runId: newRunId(),
    tree: undefined,
    since: { time: other.since.time },
    settings: { ...other.settings, cwd: join(root, relative(other.root, other.settings.cwd)) },
    state: "working",
  };
}

async function endTurn(
  repository: RepositoryFolders,
  turn: Turn,
  showsMessages: boolean,
): Promise<HookAnswer> {
  const tree = await currentTree(repository);
  const isOpen = turn.state === "judging" || turn.state === "sent-back";
  if (tree === turn.tree && !isOpen) {
    saveTurn(repository, { ...turn, state: "ended", left: undefined });
    return {};
  }
  const runId = turn.state === "judging" ? newRunId() : turn.runId;
  saveTurn(repository, { ...turn, runId, state: "judging" });
  const { judgeTurn } = await import("./judge-turn.js");
  const { answer, outcome } = await judgeTurn(
    { ...turn, runId },
    { showsMessages, isShared: isShared(repository, turn, tree) },
  );
  if (outcome === "sent-back") saveTurn(repository, { ...turn, runId, state: "sent-back" });
  else {
    // Another hook may keep the agent going. What it then changes is judged from here.
    const left = await currentTree(repository);
    const start = outcome === "judged" && { tree: left, since: markOf(repository) };
    saveTurn(repository, { ...turn, ...start, left, runId: newRunId(), state: "ended" });
  }
  return answer;
}

async function atStop({ event: { session, cwd }, showsMessages }: HookCall): Promise<HookAnswer> {
  const repository = await findFolders(cwd);
  const own = loadTurn(repository, session) ?? enteredTurn(repository, session);
  if (!own) return { message: "Reflexion did not see this turn's prompt, so it checked nothing." };
  const elsewhere = turnsElsewhere(repository, session);
  // It is kept first, as the turn that it comes from is about to end.
  if (!own.tree) saveTurn(repository, own);
  const messages: (string | undefined)[] = [];
  for (const turn of [...elsewhere, own]) {
    const place = turn === own ? repository : await findFolders(turn.root);
    const { reason, message } = await endTurn(place, turn, showsMessages);
    const placed = (words?: string): string | undefined =>
      words && turn !== own ? `${words}\n\nThat is in ${turn.root}.` : words;
    messages.push(placed(message));
    if (reason) return { reason: placed(reason), message: messages.filter(Boolean).join("\n") };
  }
  return { message: messages.filter(Boolean).join("\n") };
}

export async function answerEvent(call: HookCall): Promise<HookAnswer> {
  const { kind } = call.event;
  return kind === "prompt" ? atPrompt(call) : kind === "stop" ? atStop(call) : {};
}
