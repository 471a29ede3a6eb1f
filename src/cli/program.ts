import { Command, CommanderError, Option } from "commander";
import { hasCode, messageOf } from "../core/errors.js";
import { defaults, ENCODING_OPTIONS } from "../system/encoding.js";
import { manifest } from "../system/manifest.js";
import { COMMANDS, type CommandSpec, GROUP_SUMMARIES } from "./commands.js";
import { EXIT } from "./exit.js";
import { type Flag, flagsIn } from "./flag.js";
import { COMMON_FLAGS, groupOf, inGroups } from "./help.js";

const EPILOGUE = `
Settings come from flags, then REFLEXION_* variables, then reflexion.config.json.
Exit status: 0 passed, 1 did not pass, 2 bad usage, 3 unjudged or error, 4 waits for a person, 130 interrupted.`;

function examples(lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  reflexion ${line}`).join("\n")}`;
}

const HELP_ALL = "--help-all";
/** A command with no more flags than this shows them all. */
const MOST_FLAGS = 12;

/** The last headings of a command's help. Its own come before them. */
const HEADINGS = [
  "Judging",
  "Task",
  "Tools",
  "Models",
  "Loop",
  "Limits",
  "Lessons",
  "Files",
  "Store",
  "Output",
];
const placeOf = ({ heading = "" }: Flag): number => HEADINGS.indexOf(heading);

function optionFor({ flag, value, help, heading, repeatable, default: usual }: Flag): Option {
  const [spelling] = flag.split(" ");
  const notes = [usual !== undefined && `(default: ${usual})`, repeatable && "(repeatable)"];
  const option = new Option(
    `${spelling}${value ? ` <${value}>` : ""}`,
    [help, ...notes].filter(Boolean).join(" "),
  );
  if (repeatable) option.argParser((item, earlier: string[] = []) => [...earlier, item]);
  return option.helpGroup(`${heading}:`);
}

function register(program: Command, spec: CommandSpec, words: string[]): void {
  const [first = "", ...rest] = spec.usage.split(" ");
  const summary = GROUP_SUMMARIES[first];
  const group = summary
    ? (program.commands.find((known) => known.name() === first) ??
      program.command(first).description(summary))
    : undefined;
  const command = group ? group.command(rest.join(" ")) : program.command(spec.usage);
  command.description(spec.summary);
  // Only the command that was named gets its flags, which keeps the start quick.
  const flags = words.includes(first) ? [...spec.flags, ...flagsIn(ENCODING_OPTIONS)] : [];
  const isShort = flags.length > MOST_FLAGS && !words.includes(HELP_ALL);
  // A job that names none shows its own.
  const common =
    COMMON_FLAGS[first] ?? spec.flags.filter((flag) => placeOf(flag) < 0).map(({ name }) => name);
  const isRare = ({ name }: Flag): boolean => isShort && !common.includes(name);
  for (const flag of flags.toSorted((a, b) => placeOf(a) - placeOf(b))) {
    const option = optionFor(flag).hideHelp(isRare(flag));
    command.addOption(isShort ? option.helpGroup("Options:") : option);
  }
  const rare = flags.filter(isRare).length;
  command.addOption(new Option(HELP_ALL, `also show the ${rare} other flags`).hideHelp(rare === 0));
  command.on("option:help-all", () => command.help());
  (group ?? command).helpGroup(groupOf(first));
  command.addHelpText("after", examples(spec.examples));
  command.action(async () => {
    const given = Object.entries(command.opts()).filter(
      ([name]) => command.getOptionValueSource(name) === "cli",
    );
    (await import("./print.js")).printWarnings();
    const { toCommandInput } = await import("./config.js");
    const call = await toCommandInput(command.args, flags, Object.fromEntries(given));
    defaults.encoding = (call.flags as typeof defaults).encoding;
    process.exitCode = await (await spec.load())(call);
  });
}

/** Parsing throws a `CommanderError`, having printed its message or the help. */
export function createProgram(): Command {
  const { version, description } = manifest();
  const program = new Command("reflexion")
    .description(description)
    .version(version)
    .exitOverride()
    .configureOutput({
      outputError: (message, write) => {
        const quoting = message.includes("too many arguments")
          ? " Put quotes around text with spaces."
          : "";
        write(`${message.trim().replace(/\s*\n/g, " ")}${quoting} (See --help.)\n`);
      },
    })
    .addHelpText("after", `${examples(COMMANDS[0]?.examples ?? [])}\n${EPILOGUE}`);
  for (const spec of inGroups(COMMANDS)) register(program, spec, process.argv);
  return program;
}

/** Runs the command that the process was given, and sets its exit status. */
export async function runProgram(): Promise<void> {
  try {
    await createProgram().parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.passed : EXIT.usage;
      return;
    }
    const { printError } = await import("./print.js");
    printError(
      process.env.REFLEXION_DEBUG && error instanceof Error ? `${error.stack}` : messageOf(error),
    );
    process.exitCode = hasCode(error, "usage") ? EXIT.usage : EXIT.error;
  }
}
