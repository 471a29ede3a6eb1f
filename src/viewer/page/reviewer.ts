// One open review page: the tasks that it holds, and the decisions that the server has yet to get.
import { type Choice, type ReviewTask, type Take, UNDO_MS } from "../protocol.js";
import { post } from "./post.js";

export type Decision = Pick<Choice, "accept" | "reject" | "correct">;

const POLL_MS = 2000;

export class Reviewer {
  /** The first is shown. */
  tasks: ReviewTask[] = [];
  /** Unset until the server has first answered. */
  waiting: number | undefined;
  skipped: string[] = [];
  problems: string[] = [];
  isOffline = false;
  /** Those that can still be undone, the latest last. */
  made: { task: ReviewTask; decision: Decision }[] = [];
  count = 0;
  private readonly reviewer = crypto.randomUUID();
  /** Requests go one after another, so that none overtakes a decision. */
  private turn: Promise<unknown> = Promise.resolve();
  private isAsking = false;
  private isLeft = false;

  constructor(
    private readonly storeId: string,
    private readonly filter: Pick<Take, "scope" | "program">,
    private readonly onChange: () => void,
  ) {}

  private keyOf(runId: string): string {
    return `decision ${this.storeId} ${runId}`;
  }

  /** They are in the browser's storage, so that a page which is opened later sends them. */
  get unsent(): Choice[] {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.keyOf("")))
      .map((key) => JSON.parse(localStorage.getItem(key) ?? "{}"));
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(work).finally(this.onChange);
    this.turn = done.catch(() => {});
    return done;
  }

  /** Gives the way to stop, which frees its tasks for others. */
  start(): () => void {
    const timer = setInterval(() => this.refresh(), POLL_MS);
    const free = (): void =>
      void post("take", { reviewer: this.reviewer, holding: [], skipped: [], isLeaving: true });
    addEventListener("pagehide", free);
    this.refresh();
    return () => {
      this.isLeft = true;
      clearInterval(timer);
      removeEventListener("pagehide", free);
      void this.turn.then(free);
    };
  }

  private async send(): Promise<void> {
    for (const choice of this.unsent) {
      const { isAnswered, refused } = await post("decide", choice);
      this.isOffline = !isAnswered;
      if (!isAnswered) return;
      localStorage.removeItem(this.keyOf(choice.runId));
      if (!refused) continue;
      this.problems.push(refused);
      this.made = this.made.filter(({ task }) => task.runId !== choice.runId);
    }
  }

  private refresh(): void {
    if (this.isAsking) return;
    this.isAsking = true;
    void this.inTurn(async () => {
      this.isAsking = false;
      await this.send();
      if (this.isLeft) return;
      const holding = this.tasks.map(({ runId }) => runId);
      const { done } = await post("take", {
        reviewer: this.reviewer,
        holding,
        skipped: this.skipped,
        ...this.filter,
      });
      this.isOffline = !done;
      if (!done) return;
      const isLost = ({ runId }: ReviewTask): boolean =>
        holding.includes(runId) && !done.held.includes(runId);
      const [shown] = this.tasks;
      if (shown && isLost(shown))
        this.problems.push(
          "The task that you had was answered or taken elsewhere. This is another.",
        );
      const known = new Set([...this.tasks, ...this.unsent].map(({ runId }) => runId));
      this.tasks = [
        ...this.tasks.filter((task) => !isLost(task)),
        ...done.tasks.filter(({ runId }) => !known.has(runId)),
      ];
      this.waiting = done.waiting - this.unsent.length;
      this.problems.push(...done.problems);
    });
  }

  /**
   * The next task shows at once. With `isChecked`, as for what was typed, it shows only when the
   * server has no objection, and otherwise that is given.
   */
  async decide(
    task: ReviewTask,
    decision: Decision,
    isChecked = false,
  ): Promise<string | undefined> {
    const { runId, trial, call } = task;
    const choice = { reviewer: this.reviewer, runId, trial, call, ...decision };
    const { isAnswered, refused } = isChecked
      ? await this.inTurn(() => post("decide", choice))
      : { isAnswered: false, refused: undefined };
    if (refused || this.tasks[0] !== task) return refused;
    if (!isAnswered) localStorage.setItem(this.keyOf(runId), JSON.stringify(choice));
    const made = { task, decision };
    this.made.push(made);
    setTimeout(() => {
      this.made = this.made.filter((each) => each !== made);
      this.onChange();
    }, UNDO_MS);
    this.count++;
    this.waiting = Math.max(0, (this.waiting ?? 1) - 1);
    this.next();
    return undefined;
  }

  skip(): void {
    if (this.tasks[0]) this.skipped.push(this.tasks[0].runId);
    this.next();
  }

  unskip(): void {
    this.skipped = [];
    this.refresh();
  }

  private next(): void {
    this.tasks = this.tasks.slice(1);
    this.problems = [];
    this.onChange();
    this.refresh();
  }

  undo(): void {
    const { task } = this.made.pop() ?? {};
    if (!task) return;
    void this.inTurn(async () => {
      const key = this.keyOf(task.runId);
      const wasUnsent = localStorage.getItem(key) !== null;
      localStorage.removeItem(key);
      const { isAnswered, refused } = await post("undo", {
        reviewer: this.reviewer,
        runId: task.runId,
      });
      if (refused || !(isAnswered || wasUnsent))
        return void this.problems.push(
          refused ?? "The server has that decision and is out of reach, so it stands.",
        );
      this.tasks = [task, ...this.tasks];
      this.waiting = (this.waiting ?? 0) + 1;
      this.count--;
    });
  }
}
