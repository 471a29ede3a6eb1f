import { parse } from "@babel/parser";
import type { Node } from "@babel/types";
import type { ChangedFile } from "./audit/changed-file.js";
import { isSourceFile, isTestFile } from "./file-roles.js";
import type { Finding } from "./findings.js";

/** An export's signature. The only compatible change is to add optional parameters. */
interface Shape {
  parameters?: { text: string; isOptional: boolean }[];
  /** Its kind, and any declared type. */
  rest: string;
}

type Api = Map<string, Shape>;

const squeezed = (text: string): string =>
  text
    .replace(/\s+/g, "")
    .replaceAll("'", '"')
    .replace(/[,;](?=[)\]}]|$)/g, "");

function scriptApi(source: string, path: string): Api {
  const api: Api = new Map();
  const { body } = parse(source, {
    sourceType: "unambiguous",
    errorRecovery: true,
    plugins: ["typescript", "decorators", ...(/(x|js)$/.test(path) ? ["jsx" as const] : [])],
  }).program;
  const textOf = (node: unknown): string =>
    node ? squeezed(source.slice((node as Node).start ?? 0, (node as Node).end ?? 0)) : "";
  const add = (name: string, node: Node | null | undefined): void => {
    const fields = (node ?? {}) as Record<string, unknown> & { body?: { body: Node[] } };
    const parameters = (fields.params ?? fields.parameters) as Node[] | undefined;
    if (parameters) {
      const shapes = parameters.map((each) => {
        const plain = (each.type === "AssignmentPattern" ? each.left : each) as {
          typeAnnotation?: Node;
          optional?: boolean;
        };
        return {
          text: textOf(plain.typeAnnotation),
          isOptional:
            /^(AssignmentPattern|RestElement)$/.test(each.type) || plain.optional === true,
        };
      });
      api.set(name, {
        parameters: shapes,
        rest: `${fields.async ? "async" : ""}${textOf(fields.returnType ?? fields.typeAnnotation)}`,
      });
    } else if (node?.type === "VariableDeclarator" && /Function/.test(node.init?.type ?? ""))
      add(name, node.init);
    else {
      const typed = node?.type === "VariableDeclarator" ? node.id : fields;
      api.set(name, { rest: textOf((typed as { typeAnnotation?: Node }).typeAnnotation) });
    }
    const members = /^(Class|TSInterface)/.test(node?.type ?? "")
      ? fields.body?.body
      : node?.type === "TSEnumDeclaration"
        ? node.members
        : [];
    for (const member of members ?? []) {
      const { key, id, accessibility } = member as {
        key?: Node;
        id?: Node;
        accessibility?: string;
      };
      if ((key ?? id) && accessibility !== "private" && key?.type !== "PrivateName")
        add(`${name}.${textOf(key ?? id)}`, member);
    }
  };
  const declared = (node: Node | null | undefined): [string, Node][] => {
    if (node?.type === "VariableDeclaration")
      return node.declarations.map((each) => [
        each.id.type === "Identifier" ? each.id.name : textOf(each.id),
        each,
      ]);
    return node && "id" in node && node.id?.type === "Identifier" ? [[node.id.name, node]] : [];
  };
  const locals = new Map(
    body.flatMap((node) =>
      declared(node.type === "ExportNamedDeclaration" ? node.declaration : node),
    ),
  );
  const resolved = (node: Node): Node => locals.get(textOf(node)) ?? node;

  for (const node of body) {
    if (node.type === "ExportAllDeclaration") api.set(`* from ${node.source.value}`, { rest: "" });
    if (node.type === "ExportDefaultDeclaration") add("default", resolved(node.declaration));
    if (node.type === "ExportNamedDeclaration") {
      for (const [name, each] of declared(node.declaration)) add(name, each);
      for (const each of node.specifiers)
        add(textOf(each.exported), "local" in each ? locals.get(each.local.name) : undefined);
    }
    if (node.type !== "ExpressionStatement" || node.expression.type !== "AssignmentExpression")
      continue;
    const { left, right } = node.expression;
    const [isExport, name = "default"] =
      /^(?:module\.)?exports(?:\.(\w+))?$/.exec(textOf(left)) ?? [];
    if (!isExport) continue;
    if (name !== "default" || right.type !== "ObjectExpression") add(name, resolved(right));
    else
      for (const each of right.properties)
        if ("key" in each) add(textOf(each.key), "value" in each ? resolved(each.value) : each);
  }
  return api;
}

function pythonApi(source: string): Api {
  const code = source.replace(
    /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g,
    (found) => (/^["']\w+["']$/.test(found) ? found : ""),
  );
  const api: Api = new Map();
  const listed = /^__all__\b[^=]*= *[[(]([^\])]*)/m.exec(code)?.[1]?.match(/\w+/g);
  for (const name of listed ?? []) api.set(name, { rest: "" });
  let owner: { name: string; indent?: string } | undefined;
  for (const { 0: head, 1: indent = "", 2: kind, 3: defined, 4: constant, index } of code.matchAll(
    /^([ \t]*)((?:async +)?def|class) +(\w+)|^([A-Z]\w*) *(?::[^=\n]+)?=/gm,
  )) {
    const own = defined ?? constant ?? "";
    if (!indent) owner = kind === "class" ? { name: own } : undefined;
    else if (owner) owner.indent ??= indent;
    if (indent && indent !== owner?.indent) continue;
    const top = indent ? (owner?.name ?? "") : own;
    if (
      (listed ? !listed.includes(top) : top.startsWith("_")) ||
      (indent && /^_(?!_\w+__$)/.test(own))
    )
      continue;

    const parameters: string[] = [""];
    let depth = 0;
    for (let at = index + head.length; kind?.endsWith("def") && at < code.length; at++) {
      const char = code.charAt(at);
      if (")]}".includes(char) && --depth === 0 && char === ")") break;
      if (char === "," && depth === 1) parameters.push("");
      else if (depth > 0) parameters[parameters.length - 1] += char;
      if ("([{".includes(char)) depth++;
    }
    const shapes = parameters
      .map(squeezed)
      .filter(Boolean)
      .map((text) => ({ text: /^[*/]*\w*/.exec(text)?.[0] ?? "", isOptional: /^\*|=/.test(text) }));
    api.set(indent ? `${top}.${own}` : own, {
      rest: kind?.startsWith("async") ? "async" : "",
      parameters: kind?.endsWith("def") ? shapes : undefined,
    });
  }
  return api;
}

function isCompatible(old: Shape, now: Shape): boolean {
  const [before = [], after = []] = [old.parameters, now.parameters];
  const kept = before.every(
    ({ text, isOptional }, index) =>
      after[index]?.text === text && (!isOptional || after[index].isOptional),
  );
  return (
    old.rest === now.rest &&
    kept &&
    after.slice(before.length).every(({ isOptional }) => isOptional)
  );
}

/** Undefined for another language, or a text that does not parse. */
function apiOf(path: string, source: string): Api | undefined {
  const text = source.replace(/^\ufeff/, "");
  try {
    if (path.endsWith(".py")) return pythonApi(text);
    return /\.[cm]?[jt]sx?$/.test(path) ? scriptApi(text, path) : undefined;
  } catch {
    return undefined;
  }
}

/** A note on each changed source file whose old exports are not known. */
export function unreadFiles(files: readonly ChangedFile[]): Finding[] {
  const message =
    "--preserve-api could not read this file, so its exports may have changed. It reads TypeScript, JavaScript and Python that parse.";
  return files.flatMap(({ path, before, oldLines }) =>
    before &&
    isSourceFile(path) &&
    !isTestFile(path) &&
    !apiOf(path, Buffer.from(oldLines.join(""), "latin1").toString())
      ? { kind: "unsure", file: path, blocking: false, message }
      : [],
  );
}

/** What a file exported and no longer does, or does in another shape. For TypeScript, JavaScript and Python. */
export function apiBreaks(path: string, before: string, after: string): string[] {
  const [old = new Map(), now] = [apiOf(path, before), apiOf(path, after)];
  if (!now) return old.size > 0 ? [`${path} no longer parses.`] : [];
  return [...old].flatMap(([name, shape]) => {
    const current = now.get(name);
    if (!current) return `${path} no longer exports ${name}.`;
    return isCompatible(shape, current) ? [] : `${path} changes the signature of ${name}.`;
  });
}
