import { clip } from "../core/text.js";
import { withoutSecrets } from "../system/secrets.js";
import { type CheckContext, type CheckResult, describeFailures, runCheck } from "./checks.js";
import { type Place, placeAt } from "./environment.js";
import type { Repository } from "./repository.js";
import type { Lines } from "./runners/lines-run.js";
import { Scratch } from "./scratch.js";
import { snapshot } from "./snapshot.js";
import {
  makeTemporaryFolder,
  removeInBackground,
  removeTemporaryFolder,
  sweepTemporaryFolders,
} from "./temporary.js";
import { tidyDataFolder } from "./tidy.js";
import { Trees } from "./trees.js";

/** Removing more files than this takes long enough to be noticed. */
const MANY_FILES = 5000;

export interface Patch {
  /** From the user's state at the start, as `git apply` takes it. */
  diff: string;
  /** From the repository's root. */
  files: string[];
}

/** A trial's `state`. */
export interface PatchState {
  tree: string;
  /** The protected files that the actor changed, and that were put back. */
  restored: string[];
}

/** The state that a patch is made on, and what the checks made of it. */
export interface Baseline {
  tree: string;
  checks: CheckResult[];
}

interface Commands {
  checks: string[];
  holdout?: string;
  /** Installs what a tree needs. */
  setup?: string;
}

interface CheckOptions {
  /** Default: all the checks. */
  commands?: readonly string[];
  /** Runners may not answer out of their caches. */
  isRerun?: boolean;
  /** Also if the user's files hold this tree. */
  isInScratch?: boolean;
  /** Each result says which of these it did not run. */
  watched?: Lines;
}

/** What one run works in. The scratch tree is made when it is first needed. */
export class Workspace {
  readonly trees: Trees;
  /** The tree that the user's files hold, if checks on it are to run there. */
  inPlace: string | undefined;
  private readonly temporary: string;
  private hasSnapshot = false;
  private scratch: Promise<Scratch> | undefined;
  private theirPlace: Promise<Place> | undefined;

  constructor(
    readonly repository: Repository,
    readonly commands: Commands,
  ) {
    sweepTemporaryFolders();
    this.temporary = makeTemporaryFolder();
    this.trees = new Trees(repository, this.temporary);
  }

  /** The user's files as they are now. */
  async snapshot(): Promise<string> {
    this.hasSnapshot = true;
    await tidyDataFolder(this.trees);
    return snapshot(this.trees);
  }

  async requireSnapshot(): Promise<void> {
    if (!this.hasSnapshot) await this.snapshot();
  }

  /** The scratch tree, holding `tree`. `failedSetup` is the set-up command's run, if it failed. */
  async at(
    tree: string,
    context: CheckContext,
  ): Promise<{ scratch: Scratch; failedSetup?: CheckResult }> {
    this.scratch ??= Scratch.create(this.trees, this.temporary, context.notice);
    const scratch = await this.scratch;
    await scratch.checkOut(tree);
    const { setup } = this.commands;
    if (!setup) return { scratch };
    const { temporary } = this;
    const run = await scratch.installing(() =>
      runCheck(scratch.place, setup, context, { temporary }),
    );
    return { scratch, failedSetup: run.passed ? undefined : run };
  }

  /** If the set-up command fails, so does each check. */
  async check(
    tree: string,
    context: CheckContext,
    options: CheckOptions = {},
  ): Promise<CheckResult[]> {
    const { commands = this.commands.checks, isInScratch, ...settings } = options;
    if (commands.length === 0) return [];
    let place: Place;
    if (tree === this.inPlace && !isInScratch) {
      this.theirPlace ??= placeAt(this.repository.root, this.repository);
      place = await this.theirPlace;
    } else {
      const { scratch, failedSetup } = await this.at(tree, context);
      if (failedSetup) {
        const log = clip(
          `It was not run, as the set-up failed. ${describeFailures([failedSetup])}`,
          6000,
        );
        const { couldNotRun } = failedSetup;
        return commands.map((command) => ({
          command: withoutSecrets(command),
          exitCode: null,
          passed: false,
          log,
          couldNotRun,
        }));
      }
      place = scratch.place;
    }
    const results: CheckResult[] = [];
    for (const command of commands)
      results.push(
        await runCheck(place, command, context, { ...settings, temporary: this.temporary }),
      );
    return results;
  }

  /** The checks' commands, and those of the package's scripts that they may run. */
  async allCommands(base: string): Promise<string[]> {
    const folder = this.repository.folder.replaceAll("\\", "/");
    const manifest = await this.trees
      .read(`${base}:${folder && `${folder}/`}package.json`)
      .then((bytes) => JSON.parse(`${bytes}`.trim()))
      .catch(() => ({}));
    const commands = [...this.commands.checks, this.commands.holdout ?? ""];
    const scripts = Object.entries<string>(manifest?.scripts ?? {}).flatMap(([name, line]) =>
      name.includes("test") || commands.join().includes(name) ? line : [],
    );
    return [...commands, ...scripts];
  }

  async dispose(): Promise<void> {
    const scratch = await this.scratch?.catch(() => undefined);
    const isLarge = scratch !== undefined && scratch.copiedFiles > MANY_FILES;
    (isLarge ? removeInBackground : removeTemporaryFolder)(this.temporary);
  }
}

export async function patchBetween(trees: Trees, base: string, tree: string): Promise<Patch> {
  const [diff, changes] = await Promise.all([trees.diff(base, tree), trees.changes(base, tree)]);
  return { diff: `${diff}`, files: changes.map(({ path }) => path) };
}
