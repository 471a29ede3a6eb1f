// Turns a solution and its tests into function bodies for the harness. Nothing here runs them.
import { isBuiltin } from "node:module";
import { type AnyNode, type Identifier, type Program, parse } from "acorn";
import { ancestor, full, simple } from "acorn-walk";
import { transform } from "sucrase";

const ASSERTION =
  /^(console\.assert|\w*\.?assert(\.\w+)*|(not)?(deep)?(strict)?equal|ok|throws|rejects|match|doesNot\w+)$/i;
const REGISTRATION = /^(test|it|describe|suite|before|after|beforeEach|afterEach)(\.\w+)?$/;
const GIVEN = [
  "assert",
  "require",
  "module",
  "exports",
  "undefined",
  "arguments",
  "__dirname",
  "__filename",
];
const COMPARISONS = ["===", "==", "!==", "!=", "<", "<=", ">", ">="];

function parsed(source: string, typed: boolean): { text: string; tree: Program } {
  const plain = source.replace(/^#!.*/, "");
  try {
    const options = { transforms: ["typescript" as const], disableESTransforms: true };
    const text = typed ? transform(plain, options).code : plain;
    const tree = parse(text, {
      ecmaVersion: "latest",
      locations: true,
      allowImportExportEverywhere: true,
      allowAwaitOutsideFunction: true,
      checkPrivateFields: false,
    });
    return { text, tree };
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number } };
    const line = plain.split("\n")[(loc?.line ?? 0) - 1]?.trim();
    throw new Error(line ? `${message}, in: ${line}` : message);
  }
}

/** A script stays one, as making it a module would also make it strict. */
function asScript(text: string, tree: Program): string {
  const isModule =
    tree.body.some(({ type }) => /^(Import|Export)/.test(type)) || /\bimport\(/.test(text);
  const script = isModule
    ? transform(text, { transforms: ["imports"], disableESTransforms: true }).code
    : text;
  return script.replaceAll("import.meta", "({})");
}

function namesIn(pattern: AnyNode): string[] {
  const names: string[] = [];
  full({ type: "VariableDeclarator", id: pattern } as AnyNode, (node) => {
    if (node.type === "Identifier") names.push(node.name);
  });
  return names;
}

function declaredBy(statement: AnyNode): string[] {
  const inner = ("declaration" in statement && statement.declaration) || statement;
  if (inner.type === "VariableDeclaration")
    return inner.declarations.flatMap(({ id }) => namesIn(id));
  return /^(Function|Class)Declaration$/.test(inner.type) && "id" in inner && inner.id
    ? [(inner.id as Identifier).name]
    : [];
}

/** Its body returns all that it declares, so that tests need no export. */
export function prepareSolution(source: string, typed: boolean): string {
  const { text, tree } = parsed(source, typed);
  const names = [...new Set(tree.body.flatMap(declaredBy))];
  const entries = names.map(
    (name) => `${name}: typeof ${name} === "undefined" ? undefined : ${name}`,
  );
  return `${asScript(text, tree)}\n;return { ${entries.join(", ")} };`;
}

interface PreparedTests {
  code: string;
  /** The top-level statements that assert. Those of node:test are counted when they register. */
  total: number;
  /** Every check in them is an assertion, so a run that reaches none has checked nothing. */
  mustAssert: boolean;
  usesNodeTest: boolean;
  freeNames: string[];
  /** Why they cannot serve as a whole file of tests. */
  problem?: string;
}

/** Makes each asserting statement a test of its own, and has each assertion name itself. */
export function prepareTests(source: string, typed: boolean): PreparedTests {
  const { text, tree } = parsed(source, typed);
  const textOf = ({ start, end }: AnyNode): string => text.slice(start, end);
  const quoted = (node: AnyNode): string =>
    JSON.stringify(
      textOf(node)
        .replace(/\s*\n\s*/g, " ")
        .slice(0, 400),
    );
  const callsIn = (root: AnyNode): string[] => {
    const callees: string[] = [];
    simple(root, {
      CallExpression: ({ callee }) =>
        void callees.push(textOf(callee).replace(/^process\.exit$/, "assert.fail")),
      ThrowStatement: () => void callees.push("assert.fail"),
      AssignmentExpression({ left }) {
        if (textOf(left) === "process.exitCode") callees.push("assert.fail");
      },
    });
    return callees;
  };
  const own = new Map(
    tree.body.flatMap((statement) =>
      declaredBy(statement).map((name) => [name, statement] as const),
    ),
  );
  const isFunction = (name: string): boolean =>
    own.has(name) && !/\b(require|import)\(/.test(textOf(own.get(name) as AnyNode).slice(0, 200));
  const registers = (callee: string): boolean => REGISTRATION.test(callee) && !isFunction(callee);
  const asserts = (node: AnyNode, seen: string[] = []): boolean =>
    callsIn(node).some((callee) =>
      isFunction(callee)
        ? !seen.includes(callee) && asserts(own.get(callee) as AnyNode, [...seen, callee])
        : ASSERTION.test(callee),
    );

  // Insertions by position, each with its opening or closing order kept by a stable sort.
  const openings: [number, string][] = [];
  const closings: [number, string][] = [];
  const wrap = (node: AnyNode, before: string, after: string): void => {
    openings.unshift([node.start, before]);
    closings.push([node.end, after]);
  };
  /** Such a check is reached only when something is wrong, so a pass leaves no sign of it. */
  const onlyFails = (node: AnyNode): boolean =>
    callsIn(node).some((callee) => callee.endsWith("assert.fail")) ||
    /\bassert(\.ok)?\(false\b/.test(textOf(node));
  ancestor(tree, {
    CallExpression(call, _state, around) {
      const callee = textOf(call.callee);
      if (!ASSERTION.test(callee) || isFunction(callee)) return;
      const [first] = call.arguments;
      if (
        first?.type === "BinaryExpression" &&
        COMPARISONS.includes(first.operator) &&
        /assert$|ok$/.test(callee)
      ) {
        wrap(first.left, "__assertions.side((", "))");
        wrap(first.right, "__assertions.side((", `), "${first.operator}")`);
      }
      const mayThrow = around.some(
        (node) =>
          node !== call &&
          node.type === "CallExpression" &&
          /(throws|rejects)$/.test(textOf(node.callee)),
      );
      const lines = [call.loc?.start.line, call.loc?.end.line];
      const site = `{ text: ${quoted(call)}, lines: [${lines}], mayThrow: ${mayThrow} }`;
      wrap(call, `__assertions.begin(${site})(`, ")");
    },
  });

  let total = 0;
  const registered = callsIn(tree).some(registers) || /["']node:test["']/.test(text);
  for (const statement of tree.body) {
    if (/Declaration$/.test(statement.type) || callsIn(statement).some(registers)) continue;
    if (asserts(statement)) {
      total++;
      const reached = [statement, ...callsIn(statement).flatMap((callee) => own.get(callee) ?? [])];
      const opening = `;{ const __test = new __BareTest(${quoted(statement)}, ${reached.some(onlyFails)}); try { `;
      const isValue = statement.type === "ExpressionStatement";
      if (isValue) wrap(statement.expression, "__test.done((", "))");
      const closing = `${isValue ? "" : ";__test.done();"} } catch (error) { __test.fail(error); } }`;
      wrap(statement, opening, closing);
    }
  }
  // A file may define a test function and never call it; such functions are called at the end.
  const mentioned = new Set<string>();
  const bound = new Set(GIVEN);
  simple(tree, { Identifier: ({ name }) => void mentioned.add(name) });
  full(tree, (node) => {
    const patterns = [
      ("params" in node && node.params) || [],
      (node.type === "CatchClause" && node.param) || [],
    ].flat();
    for (const name of [...declaredBy(node), ...patterns.flatMap(namesIn)]) bound.add(name);
    if (node.type === "ImportDeclaration")
      for (const { local } of node.specifiers) bound.add(local.name);
  });
  const uncalled = [...own].filter(
    ([name, node]) =>
      /^test/.test(name) && isFunction(name) && !mentioned.has(name) && asserts(node),
  );
  const calls = uncalled
    .map(([name]) => `\n;new __BareTest("${name}()", false).done((async () => ${name}())());`)
    .join("");

  let code = "";
  let position = 0;
  for (const [at, insertion] of [...closings, ...openings].sort(([a], [b]) => a - b)) {
    code += text.slice(position, at) + insertion;
    position = at;
  }
  const freeNames = [...mentioned].filter(
    (name) => !bound.has(name) && !(name in globalThis) && !REGISTRATION.test(name),
  );
  total += uncalled.length;
  return {
    code: asScript(code + text.slice(position), tree) + calls,
    total,
    mustAssert: asserts(tree) && !onlyFails(tree),
    usesNodeTest: registered,
    freeNames,
    problem: problemOf(tree, freeNames, total > 0 || registered),
  };
}

function problemOf(tree: Program, freeNames: string[], hasTests: boolean): string | undefined {
  const imported: string[] = [];
  const note = (source: AnyNode | undefined): void => {
    if (source?.type === "Literal" && !`${source.value}`.startsWith("."))
      imported.push(`${source.value}`);
  };
  simple(tree, {
    ImportDeclaration: ({ source }) => note(source),
    ImportExpression: ({ source }) => note(source),
    CallExpression: ({ callee, arguments: [source] }) => {
      if (callee.type === "Identifier" && callee.name === "require") note(source);
    },
  });
  const foreign =
    imported.find((name) => !isBuiltin(name) && name !== "solution") ??
    freeNames.find((name) => name === "expect");
  if (foreign)
    return `they use ${foreign}, which the sandbox does not have. Write them with node:test and node:assert.`;
  return hasTests ? undefined : "they hold no assertion and no node:test test. Add one.";
}
