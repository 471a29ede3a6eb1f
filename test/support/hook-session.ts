import { writeFileSync } from "node:fs";
import { expect } from "vitest";
import { FIXED, NODE_PROJECT, repository } from "./repository.js";

export const CONFIG = { "reflexion.config.json": '{ "check": ["node --test"] }' };
export const GREEN = { ...NODE_PROJECT, ...CONFIG, "sum.js": FIXED };

/** A repository, and the events of a coding agent in it. */
export function session(files = GREEN, agent = "claude") {
  const made = repository(files);
  const send = async (event) => {
    const place = agent === "cursor" ? { workspace_roots: [made.cwd] } : { cwd: made.cwd };
    const input = JSON.stringify({ session_id: "s", ...place, ...event });
    const { code, json } = await made.reflexion(["hook", agent], { input });
    expect(code).toBe(0);
    return json();
  };
  const [start, end] =
    agent === "cursor" ? ["beforeSubmitPrompt", "stop"] : ["UserPromptSubmit", "Stop"];
  return {
    ...made,
    prompt: (prompt = "Tidy the sum function", more = {}) =>
      send({ hook_event_name: start, prompt, ...more }),
    stop: (more) => send({ hook_event_name: end, ...more }),
    write: (name, text) => writeFileSync(made.path(name), text),
    listed: async (what) => (await made.reflexion([what, "list", "--json"])).json(),
  };
}
