// What a task asks for beyond its procedure, such as "sharp" in "leave a sharp knife in the rack".
import { type Command, objectOf } from "../../procedures/command.js";
import { stemOf, termsOf } from "../../search/terms.js";
import type { Plan } from "./plan.js";
import type { Asker } from "./questions.js";
import { furtherLook, unsearched } from "./search.js";
import type { Survey } from "./survey.js";

/** The word may call for no step at all, so a first trial tries only the likeliest kinds of place. */
const FIRST_PLACES = 3;

/** Looks for a step that makes a word true of `thing`, which the step that is being given puts at hand. */
export class Errand {
  /** That step's place in the trial, and the place of the arrival before it. */
  private readonly start: number;
  private readonly arrival: number;
  private readonly refused = new Set<string>();
  /** The kinds of search that have been made for it, in any trial. */
  readonly searched: string[];
  state: "going" | "put off" | "over" = "going";

  constructor(
    private readonly wanted: NonNullable<Plan["errand"]>,
    private readonly thing: string,
    private readonly survey: Survey,
  ) {
    this.start = survey.now.length;
    this.arrival = survey.now.findLastIndex(({ from, to }) => from !== to);
    this.searched = [...(wanted.searched ?? [])];
  }

  /** Undefined once it is over. `isFree` holds for the commands that the procedure has no use for. */
  async next(
    asker: Asker,
    isLook: (command: Command) => boolean,
    isFree: (command: Command) => boolean,
  ): Promise<Command | undefined> {
    if (this.state !== "going") return undefined;
    const { survey, wanted, thing, searched } = this;
    const deed = await this.deedAmong(asker, survey.offers.filter(isFree));
    if (deed) this.state = "over";
    const known = deed ?? furtherLook(survey, survey.offers.filter(isLook));
    if (known) return known;
    // What can be done at one place of a kind can be done at any.
    const looks = unsearched(survey, isLook, survey.now.slice(Math.max(this.arrival, 0))).filter(
      ({ kind, things }) => !things[0]?.label || !searched.includes(kind),
    );
    if (looks.length === 0) this.state = "over";
    else if (!wanted.searched && searched.length === FIRST_PLACES) this.state = "put off";
    if (this.state !== "going") return undefined;
    const look = await asker.whereToLook(looks, { step: `${wanted.word} ${thing}` });
    searched.push(look.kind);
    return look;
  }

  private async deedAmong(asker: Asker, offers: readonly Command[]): Promise<Command | undefined> {
    const { word } = this.wanted;
    const own = offers.filter((offer) => objectOf(offer) === this.thing);
    const named = own.find(({ verb }) => termsOf(verb)[0] === stemOf(word));
    if (named) return named;
    const atFirst = this.survey.now[this.start]?.after ?? [];
    for (const offer of own) {
      // What can be done to a thing anywhere, with no tool, mostly just looks at it.
      const isPlain = offer.things.length === 1 && atFirst.includes(offer);
      if (isPlain || this.refused.has(offer.kind)) continue;
      if (await asker.makes(offer.kind, offer.things[0]?.name ?? "", word)) return offer;
      this.refused.add(offer.kind);
    }
    return undefined;
  }
}
