import { randomBytes, timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { parseJson } from "../core/codec.js";
import { hasCode, messageOf, usageError } from "../core/errors.js";
import { toJson } from "../core/text.js";
import { act, isAction } from "./actions.js";
import { fileOf, QUESTIONS, type Setting } from "./data.js";
import { Desk } from "./desk.js";
import { pageDocument } from "./document.js";
import { followStore } from "./followed-store.js";
import type { Kind } from "./protocol.js";

const USUAL_PORT = 4747;
const SETTLE_MS = 1000;
const MAX_BODY_BYTES = 4 * 1024 * 1024;
const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

interface Viewer {
  /** With the key, which is new at each start. */
  url: string;
  /** The decisions that could still be undone count now. */
  close(): Promise<void>;
}

export interface ViewerOptions extends Omit<Setting, "location" | "isReport"> {
  port?: number;
  /** Is told of each run that was answered and has more to do. */
  goOn?(runId: string): void;
}

type Answer = [status: number, headers: OutgoingHttpHeaders, body: string | Uint8Array];

const typed = (type: string): OutgoingHttpHeaders => ({ "content-type": `${type}; charset=utf-8` });
const refusal = (status: number, why: string): Answer => [status, typed("text/plain"), why];

/** Refuses other sites, which can reach loopback by a cross-origin request or by DNS rebinding. */
function isOurs({ headers: { host = "", origin } }: IncomingMessage): boolean {
  return (
    /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host) &&
    (origin === undefined || origin === `http://${host}`)
  );
}

/** Serves the page on loopback, to whoever has its address. A store that does not exist is not made. */
export async function serveViewer(location: string, options: ViewerOptions = {}): Promise<Viewer> {
  const { port, goOn = () => {}, ...rest } = options;
  const setting = { ...rest, location };
  const page = pageDocument();
  const store = followStore(location);
  const desk = new Desk(goOn);
  const settle = (closes = false): Promise<void> =>
    store.read((current) => desk.settle(current, closes));
  await settle(); // a wrong location is an error now, and not on the page
  const key = randomBytes(16).toString("hex");
  const isKey = (given: string): boolean =>
    Buffer.byteLength(given) === key.length &&
    timingSafeEqual(Buffer.from(given), Buffer.from(key));

  const change = async (request: IncomingMessage, name: string): Promise<Answer> => {
    const { method, headers } = request;
    if (method !== "POST" || !isAction(name)) return refusal(405, "This address only reads.");
    // Another site's form cannot send this type.
    if (!/^application\/json\b/.test(headers["content-type"] ?? ""))
      return refusal(415, "Send JSON.");
    if (!(Number(headers["content-length"]) <= MAX_BODY_BYTES))
      return refusal(413, "The limit is 4 MB.");
    const given = parseJson(await text(request));
    // A refusal is an answer, and no fault of the store.
    const outcome = await store.read(async (current) => {
      try {
        return {
          done: await act(name, given, { store: current, desk, memoryFile: setting.memoryFile }),
        };
      } catch (error) {
        if (hasCode(error, "usage")) return { refused: error.message };
        throw error;
      }
    });
    return [200, typed("application/json"), toJson(outcome)];
  };

  const answer = async (request: IncomingMessage): Promise<Answer> => {
    if (!isOurs(request)) return refusal(403, "This page is served to its own address only.");
    const [, given = "", path, query] =
      /^\/([^/?]*)(\/[^?]*)?\??(.*)$/s.exec(request.url ?? "") ?? [];
    if (!isKey(given))
      return refusal(
        403,
        "This address lacks the key. Open the one that `reflexion view` printed when it last started.",
      );
    if (path === undefined) return [308, { location: `/${key}/` }, ""];
    const kind = path.replace(/^\/api\//, "");
    if (request.method !== "GET" && request.method !== "HEAD") return change(request, kind);
    if (path === "/") return [200, typed("text/html"), page];
    const params = new URLSearchParams(query);
    const file =
      kind === "file" ? await store.read((current) => fileOf(current, params)) : undefined;
    if (file)
      return [
        200,
        { "content-type": file.mediaType, "content-security-policy": "frame-ancestors 'self'" },
        file.data,
      ];
    if (!Object.hasOwn(QUESTIONS, kind)) return refusal(404, "There is no such page.");
    const data = await store.read<unknown>((current) =>
      QUESTIONS[kind as Kind](current, params, setting),
    );
    return [200, typed("application/json"), toJson(data)];
  };
  const server = createServer(async (request, response) => {
    const [status, headers, body] = await answer(request).catch((error: unknown) =>
      refusal(500, messageOf(error)),
    );
    response.writeHead(status, { ...HEADERS, ...headers }).end(body);
  });
  const listen = (wanted: number): Promise<void> =>
    new Promise((resolve, reject) =>
      server.once("error", reject).listen(wanted, "127.0.0.1", resolve),
    );
  // While the store is out of reach, decisions stay in it for the next try.
  const timer = setInterval(() => settle().catch(() => {}), SETTLE_MS);
  const close = async (): Promise<void> => {
    clearInterval(timer);
    server.close();
    server.closeAllConnections();
    await settle(true).catch(() => {});
    await store.close();
  };

  await listen(port ?? USUAL_PORT).catch(async (error: unknown) => {
    if (port === undefined) return listen(0);
    await close();
    throw usageError(
      `Port ${port} cannot be used: ${messageOf(error)}. Choose another with --port.`,
    );
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${key}/`, close };
}
