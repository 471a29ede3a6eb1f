// The record of an agent's turn, which lasts from one call of the hook to the next.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { hash } from "../core/hash.js";
import type { Lesson } from "../core/lessons.js";
import type { PatchOptions } from "../gate/options.js";
import type { LessonOptions } from "../memory/options.js";
import { replaceFile } from "../repo/paths.js";
import type { RepositoryFolders } from "../repo/repository.js";

/** An agent that was sent back longer ago than this is taken to have been closed. */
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
  prompt: string;
  /** The user's files at the prompt. */
  tree: string;
  /** As they were at the prompt. */
  settings: TurnSettings;
  /** Those that the agent was given with the prompt. */
  lessons: Lesson[];
  /** `judging` is still there at a later call only if the hook was killed. */
  state: "working" | "judging" | "sent-back";
}

export const newRunId = (): string =>
  `turn-${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`;

const folderOf = ({ dataFolder }: RepositoryFolders): string => join(dataFolder, "turns");
const pathOf = (repository: RepositoryFolders, session: string): string =>
  join(folderOf(repository), `${hash([repository.root, session])}.json`);
const turnAt = (path: string): Turn => JSON.parse(readFileSync(path, "utf8"));

export function loadTurn(repository: RepositoryFolders, session: string): Turn | undefined {
  const path = pathOf(repository, session);
  return existsSync(path) ? turnAt(path) : undefined;
}

export function saveTurn(repository: RepositoryFolders, session: string, turn: Turn): void {
  // The store's URL may hold a password.
  replaceFile(pathOf(repository, session), JSON.stringify(turn), 0o600);
}

/** The latest turn, of any session, whose agent is now mending what it was sent back for. */
export function turnBeingMended(repository: RepositoryFolders): Turn | undefined {
  const folder = folderOf(repository);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .map((name) => ({ name, age: Date.now() - statSync(join(folder, name)).mtimeMs }))
    .filter(({ age }) => age < MAX_WAIT_MS)
    .sort((a, b) => a.age - b.age)
    .map(({ name }) => turnAt(join(folder, name)))
    .find(({ state }) => state === "sent-back");
}
