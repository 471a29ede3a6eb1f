import { isRecord } from "../../core/codec.js";
import { defineCritic } from "../../core/critic-traits.js";
import { usageError } from "../../core/errors.js";
import type { Critic } from "../../core/roles.js";
import { plural } from "../../core/text.js";
import { MAX_SCORE } from "../../core/verdict.js";
import { solve } from "../../solve.js";
import type { Cells } from "../../system/rows.js";
import { IFEVAL_RULES, type RuleSettings } from "../ifeval-rules.js";
import type { DatasetOptions } from "../options.js";
import { type BenchTask, type Dataset, tasksOf, textField } from "./dataset.js";

type BoundRule = (answer: string) => string | false;

/** Undefined if the row has a rule that cannot be judged here. */
function rulesOf({
  fields: { instruction_id_list: names, kwargs },
  where,
}: Cells): BoundRule[] | undefined {
  const remedy = "Use the row as IFEval publishes it.";
  if (
    !Array.isArray(names) ||
    !Array.isArray(kwargs) ||
    names.length === 0 ||
    names.length !== kwargs.length ||
    !kwargs.every(isRecord)
  )
    throw usageError(
      `${where} needs an "instruction_id_list", and "kwargs" for each of its rules. ${remedy}`,
    );
  if (!names.every((name) => Object.hasOwn(IFEVAL_RULES, name))) return undefined;
  return names.map((name: string, at) => {
    // A rule that lacks a setting must not be judged as if the answer were at fault.
    const settings = new Proxy(kwargs[at] as unknown as RuleSettings, {
      get(given, key) {
        const value = Reflect.get(given, key);
        if (value == null)
          throw usageError(`${where} lacks "${String(key)}" for its rule ${name}. ${remedy}`);
        return value;
      },
    });
    const rule: BoundRule = (answer) => IFEVAL_RULES[name]?.(answer, settings) ?? false;
    rule("");
    return rule;
  });
}

export function ifevalDataset(rows: readonly Cells[], { stepByStep }: DatasetOptions): Dataset {
  const judged = rows.filter(rulesOf);
  if (judged.length === 0)
    throw usageError(
      "No prompt has only rules that can be judged. Use IFEval's own input_data.jsonl.",
    );
  const tasks = tasksOf<BenchTask>(judged, (row) => {
    const [prompt, rules = []] = [textField(row, "prompt"), rulesOf(row)];
    const check: Critic<string, string> = ({ output }) => {
      const issues = rules.flatMap((rule) => rule(output) || []);
      return {
        passed: issues.length === 0,
        score: MAX_SCORE * (1 - issues.length / rules.length),
        issues,
      };
    };
    const content = [prompt, row.fields.instruction_id_list, row.fields.kwargs];
    return {
      id: textField(row, "key"),
      content,
      run: (shared) =>
        solve(prompt, {
          ...shared,
          stepByStep,
          critic: defineCritic(check, { identity: content }),
        }),
    };
  });
  const left = rows.length - judged.length;
  const leftOut =
    left > 0
      ? ` Left out: ${plural(left, "prompt")} with a rule that is not judged here, such as on the language.`
      : "";
  return {
    format: "IFEval",
    tasks,
    visible: "the prompt's rules",
    solvedBy: "the same",
    caveat: `The rules see an answer's form only, so nonsense can pass.${leftOut}`,
  };
}
