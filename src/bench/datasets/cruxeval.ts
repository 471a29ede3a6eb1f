import { defineCritic } from "../../core/critic-traits.js";
import type { Critic } from "../../core/roles.js";
import type { Runner } from "../../jobs/code/language.js";
import { loadLanguage } from "../../jobs/code/languages.js";
import { limitsOf, SANDBOX_OPTIONS } from "../../jobs/code/sandbox-options.js";
import { solve } from "../../solve.js";
import type { Cells } from "../../system/rows.js";
import type { DatasetOptions } from "../options.js";
import { type BenchTask, type Dataset, tasksOf, textField } from "./dataset.js";

/** Runs the answer only if it is one call of `f`, which may stand in an `assert` or a comparison. */
const callOf = (answer: string): string => `
def predicted():
    import ast
    body = ast.parse(${JSON.stringify(answer.trim().replace(/^`+|`+$/g, ""))}).body
    node = body[0] if len(body) == 1 else None
    for kind, part in ((ast.Assert, "test"), (ast.Expr, "value"), (ast.Compare, "left")):
        if isinstance(node, kind):
            node = getattr(node, part)
    if not (isinstance(node, ast.Call) and getattr(node.func, "id", None) == "f"):
        raise ValueError("The answer must be one call of f, and nothing else.")
    return eval(compile(ast.Expression(node), "answer", "eval"), globals())
`;

/** CRUXEval's input prediction: find arguments for which a function gives its output. */
export function cruxevalDataset(rows: readonly Cells[], options: DatasetOptions): Dataset {
  const { sandbox = SANDBOX_OPTIONS.sandbox.default, memoryMb, stepByStep } = options;
  let runner: Promise<Runner> | undefined;
  const tasks = tasksOf<BenchTask>(rows, (row) => {
    const [code, wanted] = [textField(row, "code"), textField(row, "output")];
    const check: Critic<string, string> = async ({ output }, { signal }) => {
      runner ??= loadLanguage("python").then((python) =>
        python.runner(sandbox, limitsOf({ memoryMb })),
      );
      const job = {
        source: `${code}\n${callOf(output)}`,
        tests: `assert predicted() == ${wanted}`,
        entry: "predicted",
      };
      const { ok, failures } = await (await runner).test(job, signal);
      return (
        ok || {
          passed: false,
          feedback: failures.join("\n").replace(job.tests, () => output.trim()),
        }
      );
    };
    const task = `${code}\n\nFind arguments for which this Python function returns ${wanted}\nAnswer with one call of f that has those arguments.`;
    return {
      id: textField(row, "id"),
      content: [code, wanted],
      run: (shared) =>
        solve(task, {
          ...shared,
          stepByStep,
          critic: defineCritic(check, { basis: "check", identity: "cruxeval" }),
        }),
    };
  });
  return {
    format: "CRUXEval (inputs)",
    tasks,
    visible: "running the function",
    solvedBy: "the same",
    caveat: "To pass the wanted output as the argument solves 181 of the 800 published tasks.",
  };
}
