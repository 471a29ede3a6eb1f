// What an agent is told of ALFWorld's commands. None of it reveals the state of a game.

/** The engine's whole answer to any command that it cannot read or carry out. */
const REFUSAL = "Nothing happens.";
/** A thing or a place, as the engine names it. */
const NAME = "[a-z]+ \\d+";
const PUTTING = new RegExp(`^(?:put|move|place) (${NAME}) (?:in/on|in|on|into|onto|to) (${NAME})$`);
const TAKING = new RegExp(`^(?:take|pick up|get|grab) (${NAME})(?: from (${NAME}))?$`);
/** Articles, remarks in brackets, punctuation and Markdown marks. No command has any of them. */
const IGNORED = /\b(?:the|an?)\b|\([^()]*\)|[.,!"`*]/g;

const TAKE_FORM = "take THING from PLACE";
/** The command that puts a thing down, which differs between releases of the games. */
export type PutForm = "put THING in/on PLACE" | "move THING to PLACE";

interface Command {
  form: string;
  /** What must hold for it to work. */
  needs: string;
  /** Other first words with which models try to do the same. */
  synonyms?: string[];
}

function commandsWith(put: PutForm): Command[] {
  const atAppliance = "You must hold the thing, and go to that place first.";
  return [
    { form: "go to PLACE", needs: "You are there already, or the room has no such place." },
    { form: "open PLACE", needs: "Go to it first. It must be closed." },
    {
      form: TAKE_FORM,
      needs: "Go to places until you see the thing, and take it there with empty hands.",
      synonyms: ["pick", "get", "grab"],
    },
    {
      form: put,
      needs: "You must hold the thing, go to that place first, and open it if it is closed.",
      synonyms: ["put", "move", "place", "drop"],
    },
    { form: "clean THING with sinkbasin 1", needs: atAppliance, synonyms: ["wash", "rinse"] },
    { form: "heat THING with microwave 1", needs: atAppliance },
    { form: "cool THING with fridge 1", needs: atAppliance },
    { form: "use desklamp 1", needs: "Go to the place where you saw the lamp first." },
  ];
}

const filled = (form: string, thing: string, place: string): string =>
  form.replace("THING", thing).replace("PLACE", place);

export function rulesFor(put: PutForm): string {
  const examples = commandsWith(put).map(({ form }) => filled(form, "cup 1", "drawer 3"));
  return `You are in a house. To find a thing, go to one likely place after another. Go to a place before you act there. You can hold one thing, so take only what the task names. You must hold a thing to clean, heat or cool it. To look at a thing under a lamp, hold it and use the lamp. Commands have these forms, with the names and numbers of what you see:
${[...examples, "inventory"].map((example) => `Action: ${example}`).join("\n")}`;
}

/**
 * The engine reads only one exact wording of each command, and refuses others as if they could not
 * be done. `here` is where the agent last went: a thing is taken from there if no place is named.
 */
export function forEngine(action: string, put: PutForm, here?: string): string {
  const command = action.toLowerCase().replace(IGNORED, " ").replace(/\s+/g, " ").trim();
  const [, taken, from = here] = TAKING.exec(command) ?? [];
  if (taken && from) return filled(TAKE_FORM, taken, from);
  const [, thing, place] = PUTTING.exec(command) ?? [];
  return thing && place ? filled(put, thing, place) : command;
}

/** The place that a command took the agent to, if it did. */
export const placeReached = (text: string, command: string): string | undefined =>
  text === REFUSAL ? undefined : /^go to (.+)/.exec(command)?.[1];

const withoutNames = (command: string): string =>
  command.replace(new RegExp(`\\b(?:${NAME}|THING|PLACE)`, "g"), "_");
const verbOf = (command: string): string => command.split(" ", 1)[0] as string;

/** Adds the likely cause to a refusal, which a small model otherwise takes for a success. */
export function explainRefusal(text: string, command: string, put: PutForm): string {
  if (text !== REFUSAL) return text;
  const verb = verbOf(command);
  const meant = commandsWith(put).find(
    ({ form, synonyms }) => verbOf(form) === verb || synonyms?.includes(verb),
  );
  if (!meant) return `${text} Use one of the forms in the rules. To search a place, go to it.`;
  const cause = `${text} That failed. ${meant.needs}`;
  return withoutNames(command) === withoutNames(meant.form)
    ? cause
    : `${cause} Its form is "${meant.form}", and each name has a number.`;
}
