// The record of an agent's turn, which lasts from one call of the hook to the next.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hash } from "../core/hash.js";
import type { Lesson } from "../core/lessons.js";
import type { PatchOptions } from "../gate/options.js";
import type { LessonOptions } from "../memory/options.js";
import { replaceFile, statsOf } from "../repo/paths.js";
import type { RepositoryFolders } from "../repo/repository.js";

/** What a session left unjudged longer ago than this has become the user's own. */
const MAX_AGE_MS = 24 * 3600 * 1000;
/** An agent that was last heard of longer ago than this is taken to have been closed. */
const MAX_WAIT_MS = 3600 * 1000;

/** The first words of all that we send an agent. Some give it to us again as a prompt. */
export const SENT_BACK = "Reflexion ran this project's checks on your changes.";

export interface TurnSettings extends PatchOptions {
  /** The folder that has the config, where the checks run. */
  cwd: string;
  store: string;
  scope?: string;
  lessons: LessonOptions | false;
  maxTrials: number;
  timeoutSeconds?: number;
}

export interface Turn {
  runId: string;
  session: string;
  /** The work tree. A session has a record for each that it has been in. */
  root: string;
  prompt: string;
  /** See `HookEvent`. */
  turnId?: string;
  transcript?: string;
  /** The files when they were last judged, with the user's own edits since. Not known of a worktree that the agent entered. */
  tree?: string;
  /** When that was, and where HEAD stood. */
  since: { time: number; head?: string };
  /** As they were at the prompt. */
  settings: TurnSettings;
  /** Those that the agent was given with the prompt. */
  lessons: Lesson[];
  /** `judging` is still there at a later call only if the hook was killed. */
  state: "working" | "judging" | "sent-back" | "ended";
  /** Of a turn that ended with changes: the files as it left them. */
  left?: string;
}

export const newRunId = (): string =>
  `turn-${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`;

const folderOf = ({ dataFolder }: RepositoryFolders): string => join(dataFolder, "turns");
const pathOf = (repository: RepositoryFolders, root: string, session: string): string =>
  join(folderOf(repository), `${hash([session, root])}.json`);
const turnAt = (path: string): Turn => JSON.parse(readFileSync(path, "utf8"));
const changedAt = (path: string): number => statsOf(path)?.mtimeMs ?? 0;

export function loadTurn(repository: RepositoryFolders, session: string): Turn | undefined {
  const path = pathOf(repository, repository.root, session);
  return Date.now() - changedAt(path) < MAX_AGE_MS ? turnAt(path) : undefined;
}

export function saveTurn(repository: RepositoryFolders, turn: Turn): void {
  // The store's URL may hold a password.
  replaceFile(pathOf(repository, turn.root, turn.session), JSON.stringify(turn), 0o600);
}

/** The turns of every session and worktree, each with the time of its last event, the latest first. */
export function recentTurns(repository: RepositoryFolders): { turn: Turn; time: number }[] {
  const folder = folderOf(repository);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .map((name) => ({ path: join(folder, name), time: changedAt(join(folder, name)) }))
    .filter(({ time }) => Date.now() - time < MAX_AGE_MS)
    .sort((a, b) => b.time - a.time)
    .map(({ path, time }) => ({ turn: turnAt(path), time }));
}

/** The latest turn, of any session, whose agent is now mending what it was sent back for. */
export function turnBeingMended(repository: RepositoryFolders): Turn | undefined {
  return recentTurns(repository).find(
    ({ turn, time }) => turn.state === "sent-back" && Date.now() - time < MAX_WAIT_MS,
  )?.turn;
}

/** Whether another session may have made some of the changes by which the files became `tree`. */
export function isShared(repository: RepositoryFolders, own: Turn, tree: string): boolean {
  return recentTurns(repository).some(({ turn, time }) => {
    if (turn.root !== own.root || turn.session === own.session) return false;
    if (turn.state === "ended") return turn.left !== undefined && time > own.since.time;
    // A turn that was interrupted never ends, but its transcript stops growing.
    const written = turn.transcript && changedAt(turn.transcript);
    const isLive = written ? written > own.since.time : Date.now() - time < MAX_WAIT_MS;
    return isLive && turn.tree !== tree;
  });
}
