import { addUsage, NO_USAGE, type Usage } from "../../core/budget.js";
import { type EventOf, type RunEvent, usageIn } from "../../core/events.js";

export interface TrialStory {
  number: number;
  /** Its own events in order, and where each nested run began. */
  events: (RunEvent | Story)[];
  usage: Usage;
}

/** A run's events, by trial. */
export interface Story {
  type: "story";
  start?: EventOf<"run-start">;
  end?: EventOf<"run-end">;
  trials: TrialStory[];
}

export function find<Type extends RunEvent["type"]>(
  trial: TrialStory | undefined,
  type: Type,
): EventOf<Type> | undefined {
  return trial?.events.find((event) => event.type === type) as EventOf<Type> | undefined;
}

export function toStory(events: readonly RunEvent[]): Story {
  const root: Story = { type: "story", trials: [] };
  const stories = new Map<string, { story: Story; within: TrialStory[] }>();
  const trialOf = (story: Story, given = story.trials.length): TrialStory => {
    const number = Math.max(1, given);
    while (story.trials.length < number)
      story.trials.push({ number: story.trials.length + 1, events: [], usage: NO_USAGE });
    return story.trials[number - 1] as TrialStory;
  };
  for (const event of events) {
    let place = stories.get(event.runId);
    if (!place) {
      const parent = stories.get(event.parentId ?? "");
      const story: Story = parent ? { type: "story", trials: [] } : root;
      place = { story, within: parent ? [...parent.within, trialOf(parent.story)] : [] };
      place.within.at(-1)?.events.push(story);
      stories.set(event.runId, place);
    }
    const { story, within } = place;
    if (event.type === "run-start") story.start = event;
    else if (event.type === "run-end") story.end = event;
    else {
      const trial = trialOf(story, "trial" in event ? event.trial : undefined);
      trial.events.push(event);
      const usage = usageIn(event);
      if (usage) for (const each of [trial, ...within]) each.usage = addUsage(each.usage, usage);
    }
  }
  // A coding agent that was sent back has not begun its next trial.
  if (root.start?.job === "hook" && root.end && !find(root.trials.at(-1), "attempt"))
    root.trials.pop();
  return withReview(root);
}

/** A review after a run's end is in its result alone: the person's verdict, and their own output. */
function withReview(story: Story): Story {
  const { end, trials } = story;
  if (!end?.result.review) return story;
  for (const { number, verdict, ...attempt } of end.result.trials) {
    const header = { runId: end.runId, key: `${number}`, at: end.at, trial: number };
    const trial = trials[number - 1] ?? { number, events: [], usage: NO_USAGE };
    const { elapsedMs = 0 } = find(trial, "verdict") ?? end;
    if (!find(trial, "attempt"))
      trial.events.push({ ...header, elapsedMs, type: "attempt", attempt });
    const judged: RunEvent = { ...header, elapsedMs, type: "verdict", verdict };
    if (verdict.status !== "unjudged" && verdict.basis === "human")
      trial.events = [...trial.events.filter(({ type }) => type !== "verdict"), judged];
    trials[number - 1] = trial;
  }
  return story;
}
