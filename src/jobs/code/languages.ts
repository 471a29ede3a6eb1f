import type { Language, LanguageName } from "./language.js";

/** A language's code is loaded only when it is used. */
export async function loadLanguage(name: LanguageName): Promise<Language> {
  if (name === "python") return (await import("./python/language.js")).python;
  if (name === "rust") return (await import("./rust/language.js")).rust;
  return (await import("./javascript/language.js"))[name];
}

export function languageOfFile(path = ""): LanguageName | undefined {
  if (/\.[cm]?ts$/.test(path)) return "typescript";
  if (/\.[cm]?js$/.test(path)) return "javascript";
  return path.endsWith(".rs") ? "rust" : path.endsWith(".py") ? "python" : undefined;
}

/** By a signature or a language's name in the task; Python if there is neither. */
export function languageOfTask(task: string): LanguageName {
  if (/^(async )?def \w+\(/m.test(task)) return "python";
  if (/^(pub )?fn \w+[(<]/m.test(task)) return "rust";
  const signature = /^(export )?((async )?function\*? ?\w+[(<]|const \w+ = (async )?\().*/m.exec(
    task,
  )?.[0];
  if (signature) return /[\w)]\??: ?[\w{[(]/.test(signature) ? "typescript" : "javascript";
  const named = /\b(Python|TypeScript|JavaScript|Rust)\b/i.exec(task)?.[1];
  return (named?.toLowerCase() as LanguageName | undefined) ?? "python";
}
