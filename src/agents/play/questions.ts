// All that a model is asked in a world that lists its commands. Each question is a choice.
import type { ActorInput, Context } from "../../core/roles.js";
import { clip } from "../../core/text.js";
import { type Command, objectOf } from "../../procedures/command.js";
import type { Fit } from "../../procedures/fit.js";
import { OWN_FACTS } from "../../prompts/diagnosis.js";
import { advice } from "../../prompts/experience.js";
import { briefSections, type Prompt } from "../../prompts/prompt.js";
import { choose } from "../../roles/choose.js";
import { paddedWords } from "../../search/terms.js";
import type { Moment } from "./moment.js";
import type { Survey } from "./survey.js";

const NONE = "none of these";
/** A longer list is narrowed first. */
const MAX_OPTIONS = 60;
const RESULT_CHARS = 400;
/** After this many empty places of one kind, the other kinds have their turn. */
const EMPTY_OF_A_KIND = 2;

export interface Setting {
  input: ActorInput<unknown, unknown>;
  /** The task's own words. */
  goal: string;
  instructions: string | undefined;
  rules: string | undefined;
  /** The steps of a like task, if there is one. */
  outline?: readonly string[];
}

export interface Sought {
  step: string;
  /** Set if the step waits for a thing that has not been handled yet. */
  thing?: string;
}

const told = ({ command, text }: Moment): string =>
  `${command.text} → ${clip(text, RESULT_CHARS).replace(/\s+/g, " ")}`;

export class Asker {
  private count = 0;
  /** What the model chose for the same search, which it need not be asked again. */
  private favoured: { purpose: string; kind: string } | undefined;

  constructor(
    private readonly setting: Setting,
    private readonly survey: Survey,
    private readonly context: Context,
  ) {}

  private async choose(
    prompt: Prompt,
    options: readonly string[],
    isListed = false,
  ): Promise<string> {
    if (options.length > MAX_OPTIONS)
      return this.choose(prompt, await this.narrowed(prompt, options));
    const { instructions } = this.setting;
    const name = `choice-${++this.count}`;
    return (await choose(this.context, name, { prompt, options, instructions, isListed })).option;
  }

  /** Those with the verb that the model picks or, if they have only one, its pick from each part of the list. */
  private async narrowed(prompt: Prompt, options: readonly string[]): Promise<string[]> {
    const startOf = (option: string): string => `${option.split(" ", 1)[0]} …`;
    const starts = [...new Set(options.map(startOf))];
    if (starts.length > 1 && starts.length <= MAX_OPTIONS) {
      const start = await this.choose(prompt, starts);
      return options.filter((option) => startOf(option) === start);
    }
    const finalists: string[] = [];
    for (let at = 0; at < options.length; at += MAX_OPTIONS)
      finalists.push(await this.choose(prompt, options.slice(at, at + MAX_OPTIONS)));
    return finalists;
  }

  /** Things of one kind that nothing tells apart are one option, unless the task has a number. */
  private async chooseKind(prompt: Prompt, commands: readonly Command[]): Promise<Command> {
    const { survey, setting } = this;
    const told = paddedWords(`${survey.opening} ${survey.text}`);
    const isApart = (command: Command): boolean =>
      /\d/.test(setting.goal) ||
      !(survey.mayLook(command.verb) || told.includes(` ${objectOf(command)} `));
    const apart = new Set(commands.filter(isApart).map(({ kind }) => kind));
    const isOneVerb = commands.every(
      ({ verb, things }) => verb === commands[0]?.verb && things.length === 1,
    );
    const names = commands.map(({ text, kind, things: [object] }) => {
      if (apart.has(kind)) return text;
      return isOneVerb && object ? object.name : kind;
    });
    return commands[names.indexOf(await this.choose(prompt, [...new Set(names)]))] as Command;
  }

  /** What stays the same through a trial, so that a server reads it once. */
  private get brief(): Prompt {
    const { input, rules, outline } = this.setting;
    // Code keeps to the facts of its own reflections, so the model needs only what is to change.
    const reflection = input.reflections.at(-1)?.replace(OWN_FACTS, "");
    return [
      { label: "Rules", text: rules },
      ...briefSections({ ...input, examples: undefined }),
      ...advice(input),
      { label: "Steps that did a like task", text: outline?.join("\n"), elastic: true },
      { label: "Reflection on the last attempt", text: reflection, elastic: true },
    ];
  }

  private get deeds(): Moment[] {
    const { survey } = this;
    return survey.now.filter(({ command }) => !survey.mayLook(command.verb));
  }

  private situation(withSearches: boolean): Prompt {
    const { survey, deeds } = this;
    const last = survey.now.at(-1);
    const kept = new Set([...deeds, ...survey.standing]);
    const done = survey.now.filter((each) => kept.has(each) && each !== last);
    const searched = survey.now.flatMap(({ command }) =>
      withSearches && survey.mayLook(command.verb) ? objectOf(command) || command.text : [],
    );
    return [
      { label: "Done so far", text: done.map(told).join("\n") || undefined, elastic: true },
      {
        label: "Already searched",
        text: [...new Set(searched)].join(", ") || undefined,
        elastic: true,
      },
      {
        label: last ? `Result of "${last.command.text}"` : "Observation",
        text: survey.text,
        elastic: true,
      },
    ];
  }

  /** Asked for the whole task's like, a small model picks by shared words. So it is asked of the others. */
  async whichProcedure(fits: readonly Fit[]): Promise<Fit> {
    const [first] = fits as [Fit];
    if (first.extra.length === 0) return first;
    const verbsOf = ({ procedure }: Fit): string[] => procedure.stages.map(({ step }) => step.verb);
    const options = fits.map((fit) => fit.missing.join(" ") || (verbsOf(fit).at(-1) as string));
    const prompt = [
      { label: "Task", text: this.setting.goal },
      `Which option is nearest in meaning to "${first.extra.join(" ")}" in this task?`,
    ];
    return fits[options.indexOf(await this.choose(prompt, [...new Set(options)]))] as Fit;
  }

  /** Whether a step makes a word true of a thing. Asked whether a task needs a step, a small model always says no. */
  async makes(step: string, thing: string, word: string): Promise<boolean> {
    const options = [`the ${thing} is ${word}`, `the ${thing} is not ${word}`];
    const prompt = [{ label: "Rules", text: this.setting.rules }, `What happens if you ${step}?`];
    return (await this.choose(prompt, options)) === options[0];
  }

  /** The model's pick among the kinds whose turn it is, unless it has picked one of them for this purpose. */
  private async search(
    looks: readonly Command[],
    purpose: string,
    prompt: Prompt,
  ): Promise<Command> {
    const { survey, favoured } = this;
    const places = (moments: Moment[]): number =>
      new Set(moments.map(({ command }) => objectOf(command))).size;
    const turns = ({ things: [place] }: Command): number => {
      const own = survey.all.filter(({ command }) => command.things[0]?.name === place?.name);
      const empty = places(own) - places(own.filter(({ reveals }) => reveals));
      return place?.label ? Math.floor(empty / EMPTY_OF_A_KIND) : 0;
    };
    const least = Math.min(...looks.map(turns));
    const open = looks.filter((look) => turns(look) === least);
    const again = open.find(({ kind }) => favoured?.purpose === purpose && favoured.kind === kind);
    if (again && !survey.now.some(({ command }) => command === again)) return again;
    const look = await this.chooseKind(prompt, open);
    this.favoured = { purpose, kind: look.kind };
    return look;
  }

  /** Which of these searches to make for a thing, or else for a step. */
  whereToLook(looks: readonly Command[], { step, thing }: Sought): Promise<Command> {
    const { input, rules, goal } = this.setting;
    // A numbered place speaks for itself, but a way such as "north" does not.
    const needsView = looks.some(({ things }) => !things[0]?.label);
    // Shown a task that says nothing of where things are, a small model goes to the places that it names.
    const maySay =
      input.documents.length > 0 ||
      /[.!?]\s+\S/.test(goal) ||
      input.reflections.some((text) => !OWN_FACTS.test(text));
    return this.search(looks, step, [
      ...(maySay ? this.brief : [{ label: "Rules", text: rules }, ...advice(input)]),
      needsView && { label: "Observation", text: this.survey.text, elastic: true },
      thing
        ? `You are looking for: ${thing}. Where is it most likely to be?`
        : `Your next step is: ${step}. Where can that be done?`,
    ]);
  }

  whereNext(looks: readonly Command[]): Promise<Command> {
    const prompt = [...this.brief, ...this.situation(true), "Where should you go next?"];
    return this.chooseKind(prompt, looks);
  }

  /** Which of these does the step's work, if any does. */
  whichDoes(
    step: string,
    commands: readonly Command[],
    mayDecline: boolean,
  ): Promise<Command | undefined> {
    return this.among(`Which command is the way to: ${step}?`, commands, mayDecline);
  }

  /** Given a list, a small model takes something from it, even with "none" at its end. This it can refuse. */
  async isAnyNeeded(commands: readonly Command[]): Promise<boolean> {
    const text = commands.map((command) => command.text).join("; ");
    const prompt = [
      ...this.brief,
      { label: "Done so far", text: this.deeds.map(told).join("\n") || undefined, elastic: true },
      { label: "Possible steps", text, elastic: true },
      "Is any of these steps part of the task: yes or no?",
    ];
    return (await this.choose(prompt, ["yes", "no"], true)) === "yes";
  }

  /** Undefined if the model would rather take none. */
  whichHelps(commands: readonly Command[], mayDecline: boolean): Promise<Command | undefined> {
    return this.among("Which command does the task need now?", commands, mayDecline);
  }

  whatNext(commands: readonly Command[]): Promise<Command> {
    const prompt = [...this.brief, ...this.situation(true), "Which command is the best next step?"];
    return this.chooseKind(prompt, commands);
  }

  private async among(
    question: string,
    commands: readonly Command[],
    mayDecline: boolean,
  ): Promise<Command | undefined> {
    const options = [...commands.map(({ text }) => text), ...(mayDecline ? [NONE] : [])];
    const chosen = await this.choose([...this.brief, ...this.situation(false), question], options);
    return commands.find(({ text }) => text === chosen);
  }
}
