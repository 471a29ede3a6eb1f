import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, usageError } from "../core/errors.js";
import { toJson } from "../core/text.js";
import { QUESTIONS } from "./data.js";
import { pageDocument } from "./document.js";
import { followStore } from "./followed-store.js";
import type { Kind } from "./protocol.js";

const USUAL_PORT = 4747;
const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

interface Viewer {
  url: string;
  close(): Promise<void>;
}

type Answer = [status: number, type: string, body: string];

/** Refuses other sites, which can reach loopback by a cross-origin request or by DNS rebinding. */
function isOurs({ headers: { host = "", origin } }: IncomingMessage): boolean {
  return (
    /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host) &&
    (origin === undefined || origin === `http://${host}`)
  );
}

/** Serves the page on loopback. A store that does not exist is not made. */
export async function serveViewer(location: string, port?: number): Promise<Viewer> {
  const page = pageDocument();
  const store = followStore(location);
  await store.read(async () => {}); // a wrong location is an error now, and not on the page

  const answer = async (request: IncomingMessage): Promise<Answer> => {
    if (!isOurs(request))
      return [403, "text/plain", "This page is served to its own address only."];
    if (request.method !== "GET" && request.method !== "HEAD")
      return [405, "text/plain", "This page only reads."];
    const [path = "", ...query] = (request.url ?? "").split("?");
    if (path === "/") return [200, "text/html", page];
    const kind = path.replace(/^\/api\//, "");
    if (!Object.hasOwn(QUESTIONS, kind)) return [404, "text/plain", "There is no such page."];
    const params = new URLSearchParams(query.join("?"));
    const data = await store.read<unknown>((current) => QUESTIONS[kind as Kind](current, params));
    return [200, "application/json", toJson(data)];
  };
  const server = createServer(async (request, response) => {
    const [status, type, body] = await answer(request).catch(
      (error: unknown): Answer => [500, "text/plain", messageOf(error)],
    );
    response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
  });
  const listen = (wanted: number): Promise<void> =>
    new Promise((resolve, reject) =>
      server.once("error", reject).listen(wanted, "127.0.0.1", resolve),
    );
  const close = async (): Promise<void> => {
    server.close();
    server.closeAllConnections();
    await store.close();
  };

  await listen(port ?? USUAL_PORT).catch(async (error: unknown) => {
    if (port === undefined) return listen(0);
    await close();
    throw usageError(
      `Port ${port} cannot be used: ${messageOf(error)}. Choose another with --port.`,
    );
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close };
}
