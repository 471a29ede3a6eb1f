// A procedure is read from a task and the actions that did it. Nothing else is stored.
import { plainText, STOP_WORDS, stemOf } from "../search/terms.js";
import {
  type Command,
  fullName,
  isNumber,
  objectOf,
  type Thing,
  toCommand,
  wordsIn,
} from "./command.js";

/** Some neighbouring words of a task: from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A place in a step where the task's words stand. */
export interface Slot {
  /** Its place among the procedure's gaps. */
  gap: number;
  /** The step's own words for it. */
  words: readonly string[];
  thing: Thing;
  /** More of the thing's name follows it. */
  hasTail: boolean;
}

export interface Step extends Command {
  slots: readonly Slot[];
}

/** A step that the task needs, and those that only led up to it, such as going somewhere. */
export interface Stage {
  step: Step;
  approach: readonly Step[];
  /** `work` is on the task's things. `travel` goes to a place of the task, and `tool` gets a thing that it does not name. */
  sort: "work" | "travel" | "tool";
}

export interface Procedure {
  /** The words of its task. */
  words: readonly string[];
  /** Those of them that the actions took up, in order. */
  gaps: readonly Span[];
  stages: readonly Stage[];
  /** Of the steps that led up to others, those of its detours too. */
  approachVerbs: readonly string[];
}

type Match = Span & Omit<Slot, "gap">;

/** The longest runs of a thing's words that the task has too. A label alone is never one. */
function matchesOf(thing: Thing, stems: readonly string[]): Match[] {
  const words = fullName(thing).split(" ");
  const own = words.map(stemOf);
  const matches: Match[] = [];
  for (let at = 0; at < thing.stems.length; ) {
    let [start, length] = [0, 0];
    for (let from = 0; from < stems.length; from++) {
      let size = 0;
      while (at + size < own.length && stems[from + size] === own[at + size]) size++;
      if (size > length) [start, length] = [from, size];
    }
    const shared = words.slice(at, at + length);
    at += Math.max(length, 1);
    if (length > 0 && !STOP_WORDS.has(shared.join(" ")))
      matches.push({
        start,
        end: start + length,
        words: shared,
        thing,
        hasTail: at < thing.stems.length,
      });
  }
  return matches;
}

function merged(spans: readonly Span[]): Span[] {
  const gaps: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = gaps.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else gaps.push({ start, end });
  }
  return gaps;
}

const nameOf = ({ things: [object] }: Step): string => object?.name ?? "";

/** The steps that act on a thing of the task, and not on a later step's place or tool. The last always counts. */
function mainSteps(steps: readonly Step[]): Set<Step> {
  const main = new Set<Step>();
  const serving = new Set<string>();
  for (const step of steps.toReversed()) {
    if (main.size > 0 && (step.slots.length === 0 || serving.has(nameOf(step)))) continue;
    main.add(step);
    for (const { name } of step.things.slice(1)) serving.add(name);
  }
  return main;
}

function stagesOf(steps: readonly Step[]): Stage[] {
  const main = mainSteps(steps);
  const leading = new Set(steps.flatMap((step) => (main.has(step) ? [] : step.verb)));
  const isActedOnLater = (step: Step): boolean =>
    steps
      .slice(steps.indexOf(step) + 1)
      .some((each) => each.verb !== step.verb && nameOf(each) === nameOf(step));
  const isTravel = (step: Step): boolean =>
    step !== steps.at(-1) &&
    leading.has(step.verb) &&
    step.things.length === 1 &&
    !isActedOnLater(step);
  const work = new Set([...main].flatMap((step) => (isTravel(step) ? [] : step.verb)));
  const stages: Stage[] = [];
  let approach: Step[] = [];
  for (const step of steps) {
    // What is acted on later may be another thing in another task, but a tool is the same.
    // The first step mostly goes somewhere, so its verb fetches none.
    const isTool =
      work.has(step.verb) &&
      step.verb !== steps[0]?.verb &&
      step.things.length > 0 &&
      !isActedOnLater(step);
    if (!main.has(step) && !isTool) {
      approach.push(step);
      continue;
    }
    const sort = main.has(step) ? (work.has(step.verb) ? "work" : "travel") : "tool";
    stages.push({ step, approach, sort });
    approach = [];
  }
  return stages;
}

/** Of several places that were tried in the same way, only the one that the step names mattered. */
function withoutDetours({ step, approach }: Stage): Step[] {
  const named = step.things.slice(1).map(fullName);
  const isNamed = (each: Step): boolean => named.includes(objectOf(each));
  const verbs = new Set(approach.filter(isNamed).map(({ verb }) => verb));
  const passed = new Set(approach.filter(({ verb }) => verbs.has(verb)).map(objectOf));
  return approach.filter((each) => isNamed(each) || !passed.has(objectOf(each)));
}

/** A place or a tool that is the task's only by chance, as where a thing lay is where it is to go, is no slot. */
function withoutCoincidences(stages: readonly Stage[]): Stage[] {
  const lastVerbs = new Map(
    stages.flatMap(({ step }) => step.slots.map(({ gap }) => [gap, step.verb] as const)),
  );
  return stages.map(({ step, approach, sort }) => {
    const isMeant = ({ gap, thing }: Slot): boolean =>
      thing === step.things[0] || lastVerbs.get(gap) === step.verb;
    const byChance = new Set(step.slots.flatMap((slot) => (isMeant(slot) ? [] : slot.gap)));
    const without = (each: Step): Step => ({
      ...each,
      slots: each.slots.filter(({ gap }) => !byChance.has(gap)),
    });
    return { step: without(step), approach: approach.map(without), sort };
  });
}

export function toProcedure(task: string, actions: readonly string[]): Procedure {
  const words = wordsIn(task);
  const stems = words.map(stemOf);
  const commands = actions.map(toCommand);
  const matches = commands.map(({ things }) => things.flatMap((each) => matchesOf(each, stems)));
  const gaps = merged(matches.flat());
  const steps = commands.map((command, at) => ({
    ...command,
    slots: (matches[at] ?? []).map(({ start, end: _, ...slot }) => ({
      ...slot,
      gap: gaps.findIndex(({ end }) => start < end),
    })),
  }));
  const stages = stagesOf(steps);
  return {
    words,
    gaps,
    stages: withoutCoincidences(
      stages.map((stage) => ({ ...stage, approach: withoutDetours(stage) })),
    ),
    approachVerbs: [...new Set(stages.flatMap(({ approach }) => approach.map(({ verb }) => verb)))],
  };
}

/** The slot of what the step acts on, unless the task did not name that. */
export const objectSlotOf = ({ slots, things }: Step): Slot | undefined =>
  slots.find(({ thing }) => thing === things[0]);

/** The label that tells two of the task's things apart, unless the task itself gave it. */
export function labelOf({ thing, words }: Slot): string | undefined {
  return isNumber(words.at(-1) as string) ? undefined : thing.label;
}

/** Where a text has a run of words, however it spells them. */
export function spellingOf(words: readonly string[], text: string): Span | undefined {
  const wanted = words.join("");
  const tokens = [...text.matchAll(/[\p{L}\p{M}\p{N}]+/gu)];
  for (const [first, { index: start }] of tokens.entries()) {
    let joined = "";
    for (let at = first; at < tokens.length && wanted.startsWith(joined); at++) {
      const { 0: token, index } = tokens[at] as RegExpExecArray;
      joined += plainText(token);
      if (joined === wanted) return { start, end: index + token.length };
    }
  }
  return undefined;
}

/** A step's text with `fill`'s words in each slot. */
export function rewrite(text: string, { slots }: Step, fill: (slot: Slot) => string): string {
  let [done, rest] = ["", text];
  for (const slot of slots) {
    const span = spellingOf(slot.words, rest);
    if (span) [done, rest] = [done + rest.slice(0, span.start) + fill(slot), rest.slice(span.end)];
  }
  return done + rest;
}

export const workVerbsOf = ({ stages }: Procedure): string[] =>
  stages.flatMap(({ step, sort }) => (sort === "travel" ? [] : step.verb));

export const stepsOf = ({ stages }: Procedure): Step[] =>
  stages.flatMap(({ approach, step }) => [...approach, step]);

/** A line for each step, with the task's words in braces. */
export function describeProcedure(procedure: Procedure): string {
  return stepsOf(procedure)
    .map(
      (step, at) => `${at + 1}. ${rewrite(step.text, step, ({ words }) => `{${words.join(" ")}}`)}`,
    )
    .join("\n");
}
