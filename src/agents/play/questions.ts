// All that a model is asked in a world that lists its commands. Each question is a choice.
import type { ActorInput, Context } from "../../core/roles.js";
import { clip } from "../../core/text.js";
import type { Command } from "../../procedures/command.js";
import { type Fit, restated } from "../../procedures/fit.js";
import { advice, failures } from "../../prompts/experience.js";
import { briefSections, type Prompt } from "../../prompts/prompt.js";
import { choose } from "../../roles/choose.js";
import type { Questions, Sought } from "./follow.js";
import type { Moment, Survey } from "./survey.js";

const NONE = "none of these";
/** A longer list is put in parts, and the parts' choices against each other. */
const MAX_OPTIONS = 60;
const RESULT_CHARS = 400;
/** After this many places of one kind, the other kinds have their turn. */
const SEARCHES_OF_A_KIND = Number(process.env.K ?? 3);

export interface Setting {
  input: ActorInput<unknown, unknown>;
  /** The task's own words. */
  goal: string;
  instructions: string | undefined;
  rules: string | undefined;
  /** The steps of a like task, if there is one. */
  outline?: readonly string[];
}

const told = ({ command, text }: Moment): string =>
  `${command.text} → ${clip(text, RESULT_CHARS).replace(/\s+/g, " ")}`;

export class Asker implements Questions {
  private count = 0;
  /** What the model chose for the same search, which it need not be asked again. */
  private favoured: { step: string; kind: string } | undefined;

  constructor(
    private readonly setting: Setting,
    private readonly survey: Survey,
    private readonly context: Context,
  ) {}

  private async choose(prompt: Prompt, options: readonly string[]): Promise<string> {
    if (options.length > MAX_OPTIONS) {
      const finalists: string[] = [];
      for (let at = 0; at < options.length; at += MAX_OPTIONS)
        finalists.push(await this.choose(prompt, options.slice(at, at + MAX_OPTIONS)));
      return this.choose(prompt, finalists);
    }
    const { instructions } = this.setting;
    const name = `choice-${++this.count}`;
    return (await choose(this.context, name, { prompt, options, instructions })).option;
  }

  /** The model is asked for a kind of place. Which of that kind matters only if the task has a number. */
  private async choosePlace(prompt: Prompt, commands: readonly Command[]): Promise<Command> {
    const isPlace = ({ verb }: Command): boolean =>
      this.survey.searches(verb) && !/\d/.test(this.setting.goal);
    const nameOf = (command: Command): string => (isPlace(command) ? command.kind : command.text);
    const chosen = await this.choose(prompt, [...new Set(commands.map(nameOf))]);
    return commands.find((command) => nameOf(command) === chosen) as Command;
  }

  /** What stays the same through a trial, so that a server reads it once. */
  private get brief(): Prompt {
    const { input, rules, outline } = this.setting;
    return [
      { label: "Rules", text: rules },
      ...briefSections({ ...input, examples: undefined }),
      ...advice(input),
      { label: "Steps that did a like task", text: outline?.join("\n"), elastic: true },
      ...failures({ ...input, lastAttempt: undefined }, ""),
    ];
  }

  private get situation(): Prompt {
    const { survey } = this;
    const isSearch = ({ command }: Moment): boolean => survey.searches(command.verb);
    const earlier = survey.now.slice(0, -1);
    const standing = new Set(survey.standing);
    const done = earlier.filter((each) => !isSearch(each) || standing.has(each));
    const searched = new Set(earlier.filter(isSearch).map(({ command }) => command.text));
    const last = survey.now.at(-1);
    return [
      { label: "Done so far", text: done.map(told).join("\n") || undefined, elastic: true },
      { label: "Already searched", text: [...searched].join(", ") || undefined, elastic: true },
      {
        label: last ? `Result of "${last.command.text}"` : "Observation",
        text: survey.text,
        elastic: true,
      },
    ];
  }

  async whichProcedure(fits: readonly Fit[]): Promise<Fit> {
    const options = fits.map(restated);
    const prompt = [
      { label: "Task", text: this.setting.goal },
      "Which option means the same as the task?",
    ];
    return fits[options.indexOf(await this.choose(prompt, options))] as Fit;
  }

  async whereToLook(looks: readonly Command[], { step, thing }: Sought): Promise<Command> {
    const { survey, favoured } = this;
    const turns = (look: Command): number =>
      Math.floor(
        survey.all.filter(({ command }) => command !== look && command.kind === look.kind).length /
          SEARCHES_OF_A_KIND,
      );
    const least = Math.min(...looks.map(turns));
    const open = looks.filter((look) => turns(look) === least);
    const again = open.find(({ kind }) => favoured?.step === step && favoured.kind === kind);
    if (again && !survey.now.some(({ command }) => command === again)) return again;
    const { input, rules } = this.setting;
    const isLocal = open.some(({ things }) => !things[0]?.label);
    const look = await this.choosePlace(
      [
        { label: "Rules", text: rules },
        ...advice(input),
        isLocal && { label: "Observation", text: survey.text, elastic: true },
        thing
          ? `You are looking for: ${thing}. Where is it most likely to be?`
          : `Your next step is: ${step}. Which command leads to where that can be done?`,
      ],
      open,
    );
    this.favoured = { step, kind: look.kind };
    return look;
  }

  async whichDoes(
    step: string,
    commands: readonly Command[],
    mayDecline: boolean,
  ): Promise<Command | undefined> {
    const prompt = [...this.brief, ...this.situation, `Which command is the way to: ${step}?`];
    return this.among(prompt, commands, mayDecline);
  }

  /** Undefined if the model would rather take none. */
  whichHelps(commands: readonly Command[]): Promise<Command | undefined> {
    return this.among(
      [...this.brief, ...this.situation, "Which command does the task need now?"],
      commands,
      true,
    );
  }

  whatNext(commands: readonly Command[]): Promise<Command> {
    const prompt = [...this.brief, ...this.situation, "Which command is the best next step?"];
    return this.choosePlace(prompt, commands);
  }

  private async among(
    prompt: Prompt,
    commands: readonly Command[],
    mayDecline: boolean,
  ): Promise<Command | undefined> {
    const options = [...commands.map(({ text }) => text), ...(mayDecline ? [NONE] : [])];
    const chosen = await this.choose(prompt, options);
    return commands.find(({ text }) => text === chosen);
  }
}
