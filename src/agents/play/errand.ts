// What a task asks for beyond its procedure, such as "sharp" in "leave a sharp knife in the rack".
import { type Command, objectOf } from "../../procedures/command.js";
import { stemOf, termsOf } from "../../search/terms.js";
import type { Questions } from "./questions.js";
import { furtherLook, unsearched } from "./search.js";
import type { Survey } from "./survey.js";

/** The word may call for no step at all, so only the likeliest kinds of place are tried. */
const MOST_PLACES = 3;

/** Looks for a step that makes `word` true of `thing`, which is at hand. */
export class Errand {
  private readonly since: number;
  private readonly refused = new Set<string>();
  private readonly tried = new Set<string>();
  private isDone = false;

  constructor(
    private readonly word: string,
    private readonly thing: string,
    private readonly survey: Survey,
  ) {
    // It is made as the step before it is given.
    this.since = survey.now.length + 1;
  }

  /** Undefined once it is done, or given up. `isFree` holds for the commands that the procedure has no use for. */
  async next(
    questions: Questions,
    isLook: (command: Command) => boolean,
    isFree: (command: Command) => boolean,
  ): Promise<Command | undefined> {
    if (this.isDone) return undefined;
    const { survey, word, thing } = this;
    const deed = await this.deedAmong(questions, survey.offers.filter(isFree));
    this.isDone = deed !== undefined;
    if (deed) return deed;
    const further = furtherLook(survey, survey.offers.filter(isLook));
    if (further) return further;
    const looks = unsearched(survey, isLook, survey.now.slice(this.since)).filter(
      ({ kind }) => !this.tried.has(kind),
    );
    this.isDone = looks.length === 0 || this.tried.size === MOST_PLACES;
    if (this.isDone) return undefined;
    const look = await questions.whereToLook(looks, { step: `${word} ${thing}` });
    this.tried.add(look.kind);
    return look;
  }

  private async deedAmong(
    questions: Questions,
    offers: readonly Command[],
  ): Promise<Command | undefined> {
    const own = offers.filter((offer) => objectOf(offer) === this.thing);
    const named = own.find(({ verb }) => termsOf(verb)[0] === stemOf(this.word));
    if (named) return named;
    const atFirst = this.survey.now[this.since - 1]?.after ?? [];
    for (const offer of own) {
      // What can be done to a thing anywhere, with no tool, mostly just looks at it.
      const isPlain = offer.things.length === 1 && atFirst.includes(offer);
      if (isPlain || this.refused.has(offer.kind)) continue;
      if (await questions.makes(offer.kind, offer.things[0]?.name ?? "", this.word)) return offer;
      this.refused.add(offer.kind);
    }
    return undefined;
  }
}
