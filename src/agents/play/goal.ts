// How a command bears on the words of a task.
import type { Command } from "../../procedures/command.js";
import { STOP_WORDS, stemOf, termsOf, wordsOf } from "../../search/terms.js";
import type { Survey } from "./survey.js";

const ARTICLES = /\b(?:an?|the|some)\b/gi;

/** Each small word, with the stem that follows it and any small words between. */
function leadsIn(text: string): [small: string, stem: string][] {
  const words = wordsOf(text.replace(ARTICLES, " "));
  return words.flatMap((word, at): [string, string][] => {
    const next = words.slice(at + 1, at + 3).find((each) => !STOP_WORDS.has(each));
    return STOP_WORDS.has(word) && next ? [[word, stemOf(next)]] : [];
  });
}

export class Goal {
  private readonly terms: ReadonlySet<string>;
  private readonly leads: [string, string][];

  constructor(private readonly text: string) {
    this.terms = new Set(termsOf(text));
    this.leads = leadsIn(text);
  }

  /** Whether the task names what a command acts on. */
  namesObjectOf({ things: [object] }: Command): boolean {
    return object?.stems.some((stem) => this.terms.has(stem)) ?? false;
  }

  /** The task says "in" one thing of the world, and the command "in" a thing that the task lacks. */
  isContradictedBy(command: Command, survey: Survey): boolean {
    const strangers = command.things
      .slice(1)
      .flatMap(({ stems }) => (stems.some((stem) => this.terms.has(stem)) ? [] : stems));
    return leadsIn(command.text).some(
      ([small, stem]) =>
        strangers.includes(stem) &&
        this.leads.some(([own, named]) => own === small && survey.knows(named)),
    );
  }

  /** Its words that name nothing that has been on offer, but for the first, which is mostly its verb. */
  unknownWords(survey: Survey): string[] {
    return this.wordsBeyond([])
      .slice(1)
      .filter((word) => !survey.knows(stemOf(word)));
  }

  /** Its words that none of the commands has. */
  wordsBeyond(commands: readonly Command[]): string[] {
    // With a verb that the task lacks, a place or a tool is the task's only by chance.
    const isOwn = ({ verb }: Command): boolean =>
      termsOf(verb).some((term) => this.terms.has(term));
    const used = new Set(
      commands.flatMap((each) =>
        isOwn(each) ? termsOf(each.text) : (each.things[0]?.stems ?? []),
      ),
    );
    const isBeyond = (word: string): boolean => !STOP_WORDS.has(word) && !used.has(stemOf(word));
    return [...new Set(wordsOf(this.text))].filter(isBeyond);
  }
}
