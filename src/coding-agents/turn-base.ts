// What a turn is compared with: the files when they were last judged, and all since that is not the agent's work.
import { git } from "../repo/git.js";
import type { RepositoryFolders } from "../repo/repository.js";
import { snapshotOfCommit, withKnownContent } from "../repo/snapshot.js";
import type { Amendment, TreeFile, Trees } from "../repo/trees.js";
import type { Turn } from "./turn.js";

const MAX_MOVES = 1000;
/** How the log of HEAD names a commit that was made of the work tree's own changes. */
const OWN_COMMIT = /^(commit(?! \(merge)|cherry-pick|revert|am)\b/;

interface Move {
  commit: string;
  seconds: number;
  how: string;
}

/** Where HEAD stood at `since`, and each place that it has been in after that. */
async function movesSince(root: string, { time, head }: Turn["since"]): Promise<Move[]> {
  const args = [
    "log",
    "-g",
    `-${MAX_MOVES}`,
    "--no-show-signature",
    "--date=unix",
    "--format=%H %gd %gs",
    "HEAD",
    "--",
  ];
  // Before the first commit there is no log.
  const log = await git(args, { cwd: root }).catch(() => "");
  const moves = Array.from(
    log.matchAll(/^(\w+) \S*\{(\d+)\} ?(.*)/gm),
    ([, commit = "", seconds, how = ""]) => ({ commit, seconds: Number(seconds), how }),
  );
  // The log counts whole seconds, so the commit tells the moves of one second apart.
  const start = moves.findIndex(({ commit, seconds }) =>
    head ? commit === head && seconds <= time / 1000 : seconds < Math.floor(time / 1000),
  );
  return (start < 0 ? (head ? [] : moves) : moves.slice(0, start + 1)).toReversed();
}

/** `base`, with the changes between two other trees. A file that `now` has as `base` does, or in which they clash, stays. */
export async function withChanges(
  trees: Trees<RepositoryFolders>,
  base: string,
  [from, to]: [string, string],
  now: string,
): Promise<string> {
  const inBase = async (other: string): Promise<Map<string, TreeFile | undefined>> =>
    new Map((await trees.changes(base, other)).map(({ path, before }) => [path, before]));
  const [edited, differing] = await Promise.all([inBase(from), inBase(now)]);
  const amendments: Amendment[] = [];
  for (const { path, before, after } of await trees.changes(from, to)) {
    const own = edited.get(path);
    if (!differing.has(path)) continue;
    if (!edited.has(path)) amendments.push({ path, file: after });
    else if (own && before && after) {
      const [ours, old, theirs] = await Promise.all(
        [own, before, after].map(({ blob }) => trees.read(blob)),
      );
      const merged = await trees.merge(ours as Buffer, old as Buffer, theirs as Buffer);
      if (merged)
        amendments.push({ path, file: { mode: after.mode, blob: await trees.write(merged) } });
    }
  }
  return trees.amend(base, amendments);
}

/** `now` is the user's files. A pull, a merge and a change of branch are in the base; the agent's commits are not. */
export async function baseOfTurn(trees: Trees, turn: Turn, now: string): Promise<string> {
  const { root: cwd, head } = trees.repository;
  const treeOf = (commit: string | undefined): Promise<string> =>
    snapshotOfCommit(trees, commit, now);
  const [start, ...moves] =
    turn.tree && head === turn.since.head ? [] : await movesSince(cwd, turn.since);
  let base = turn.tree
    ? await withKnownContent(trees, turn.tree, now)
    : await treeOf(start?.commit ?? head);
  const bringIn = async (from: string | undefined, to: string | undefined): Promise<void> => {
    if (from !== to)
      base = await withChanges(trees, base, [await treeOf(from), await treeOf(to)], now);
  };
  // Moves in a row count as one, so that a rebase brings in only what is new.
  let [from, to] = [start?.commit, start?.commit];
  for (const { commit, how } of moves) {
    const isResolved = how.startsWith("commit (merge)");
    if (isResolved || OWN_COMMIT.test(how)) {
      await bringIn(from, to);
      // How a conflict was settled is the agent's work, and so is what it committed.
      if (isResolved)
        await bringIn(
          await git(["merge-base", `${commit}^1`, `${commit}^2`], { cwd }),
          `${commit}^2`,
        );
      from = commit;
    }
    to = commit;
  }
  await bringIn(from, to);
  return base;
}
