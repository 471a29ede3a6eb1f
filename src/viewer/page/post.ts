import type { Actions } from "../protocol.js";

export const UNREACHED =
  "The server has stopped. Start it again with reflexion view, and open the address that it prints.";

/** It has `done` or `refused`, or neither if the server could not be reached or has another key by now. */
export type Posted<Done> = { isAnswered: boolean; done?: Done; refused?: string };

export async function post<Name extends keyof Actions>(
  name: Name,
  given: Actions[Name][0],
): Promise<Posted<Actions[Name][1]>> {
  try {
    const [headers, body] = [{ "content-type": "application/json" }, JSON.stringify(given)];
    // A small request outlives the page that sent it.
    const response = await fetch(`api/${name}`, {
      method: "POST",
      headers,
      body,
      keepalive: body.length < 8000,
    });
    if (response.status === 413) return { isAnswered: true, refused: await response.text() };
    return response.ok ? { isAnswered: true, ...(await response.json()) } : { isAnswered: false };
  } catch {
    return { isAnswered: false };
  }
}
