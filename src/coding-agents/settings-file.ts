// Puts our hooks into an agent's settings, and takes them out. The user's comments and layout stay.
import { existsSync, rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, type JSONPath, modify, parse } from "jsonc-parser";
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { readJson, readText } from "../system/files.js";
import { writeWhole } from "../system/out-file.js";
import { AGENTS, type AgentName } from "./agents.js";

/** The agent stops a hook after this long. The first end of a turn may run the checks several times. */
const SECONDS = { promptEvent: 60, stopEvent: 3600 };

/** A JSON object in a file, which may not exist yet. Nothing is written until `save`. */
export class SettingsFile {
  private constructor(
    readonly path: string,
    private readonly original: string,
    private text: string,
  ) {}

  static async open(path: string): Promise<SettingsFile> {
    const text = existsSync(path) ? await readText(path) : "";
    if (text.trim() && !isRecord(await readJson(path)))
      throw usageError(`${path} must hold one JSON object. Mend it, and run this again.`);
    const start = text.trim() ? text : "{}\n";
    return new SettingsFile(path, start, start);
  }

  get(...path: JSONPath): unknown {
    return path.reduce((value, key) => value?.[key], parse(this.text));
  }

  /** `undefined` removes it. The index -1 adds to a list. */
  set(path: JSONPath, value: unknown): void {
    if (isDeepStrictEqual(this.get(...path), value)) return;
    const [indent = "  "] = /^[ \t]+(?=")/m.exec(this.text) ?? [];
    const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
    this.text = applyEdits(this.text, modify(this.text, path, value, { formattingOptions }));
  }

  /** Whether it changed. A file that is left with nothing in it is removed. */
  async save(): Promise<boolean> {
    if (this.text === this.original) return false;
    if (/^\s*\{\s*("version": 1\s*)?\}\s*$/.test(this.text)) rmSync(this.path);
    else await writeWhole(this.path, this.text);
    return true;
  }
}

const isOurs = (hook: unknown, agent: AgentName): boolean =>
  isRecord(hook) && new RegExp(`(reflexion|main\\.js)\\S* hook ${agent}$`).test(`${hook.command}`);

/** Where our hooks are in an event's list, the last first. A group that has only ours counts as ours. */
function placesOfOurs(file: SettingsFile, agent: AgentName, event: string): JSONPath[] {
  const [hooks = {}, entries = []] = [file.get("hooks"), file.get("hooks", event)];
  if (!isRecord(hooks) || !Array.isArray(entries))
    throw usageError(`In ${file.path}, "hooks" must be an object with a list for each event.`);
  return entries
    .flatMap((entry, at): JSONPath[] => {
      const inner: unknown[] = Array.isArray(entry?.hooks) ? entry.hooks : [entry];
      const ours = inner.flatMap((hook, index) => (isOurs(hook, agent) ? index : []));
      if (ours.length > 0 && ours.length === inner.length) return [["hooks", event, at]];
      return ours.map((index) => ["hooks", event, at, "hooks", index]);
    })
    .reverse();
}

/** `program` is the shell command that starts Reflexion. Hooks that are there keep the user's own timeouts. */
export function addHooks(file: SettingsFile, agent: AgentName, program: string): void {
  const command = `${program} hook ${agent}`;
  if (agent === "cursor" && file.get("version") === undefined) file.set(["version"], 1);
  for (const key of ["promptEvent", "stopEvent"] as const) {
    const event = AGENTS[agent][key];
    const [place] = placesOfOurs(file, agent, event);
    const inGroup = place && file.get(...place, "hooks") ? ["hooks", 0] : [];
    if (place) file.set([...place, ...inGroup, "command"], command);
    else file.set(["hooks", event, -1], AGENTS[agent].entry(command, SECONDS[key]));
  }
}

export function removeHooks(file: SettingsFile, agent: AgentName): void {
  for (const event of [AGENTS[agent].promptEvent, AGENTS[agent].stopEvent]) {
    const places = placesOfOurs(file, agent, event);
    for (const place of places) file.set(place, undefined);
    for (const path of places.length > 0 ? [["hooks", event], ["hooks"]] : [])
      if (Object.keys(file.get(...path) as object).length === 0) file.set(path, undefined);
  }
}
