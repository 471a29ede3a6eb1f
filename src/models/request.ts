import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { toJson } from "../core/text.js";
import { connectionFailure, type Provider } from "./failure.js";
import { httpFetch } from "./fetch.js";
import { proxyFor } from "./proxy.js";

const MAX_REDIRECTS = 3;

export interface Endpoint extends Provider {
  url: URL;
  headers?: OutgoingHttpHeaders;
}

interface Outgoing {
  method: string;
  headers: Record<string, string>;
  signal: AbortSignal;
}

interface Incoming {
  status: number;
  headers: IncomingHttpHeaders;
  text: AsyncIterable<string> | string[];
  /** The origin of the proxy that carried it, and may have written it. */
  via?: string;
}

/** Posts `body` as JSON, or gets without one. It resolves when the headers have come. */
export async function request(
  endpoint: Endpoint,
  body: unknown,
  signal: AbortSignal,
): Promise<Incoming> {
  const headers = {
    "content-type": "application/json",
    "accept-encoding": "identity",
    ...(endpoint.headers as Outgoing["headers"]),
  };
  const outgoing = { method: body === undefined ? "GET" : "POST", headers, signal };
  const json = body === undefined ? undefined : toJson(body);
  for (let { url } = endpoint, hops = 0; ; hops++) {
    const proxy = proxyFor(url);
    const incoming = await (proxy
      ? proxied(url, outgoing, json, proxy)
      : direct(url, outgoing, json, endpoint));
    const next = hops < MAX_REDIRECTS && redirectOf(url, incoming);
    if (!next) return incoming;
    for await (const _unread of incoming.text);
    url = next;
  }
}

/** Only to the same server, or to its https form: the key and the prompt go along. */
function redirectOf(from: URL, { status, headers: { location } }: Incoming): URL | undefined {
  if (![307, 308].includes(status) || !location || !URL.canParse(location, from.href)) return;
  const to = new URL(location, from);
  return [from.origin, `https://${from.hostname}`].includes(to.origin) ? to : undefined;
}

// Not `httpFetch`, which takes far more CPU to load and to call.
async function direct(
  url: URL,
  outgoing: Outgoing,
  json: string | undefined,
  { id, whenDown }: Provider,
): Promise<Incoming> {
  const client = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    client
      .request(url, outgoing, resolve)
      .on("error", (error) =>
        reject(connectionFailure(`${id} could not be reached at ${url.origin}`, error, whenDown)),
      )
      .end(json);
  });
  const { statusCode: status = 0, headers } = response;
  if (!/gzip|deflate/.test(headers["content-encoding"] ?? ""))
    return { status, headers, text: response.setEncoding("utf8") };
  const unzip = (await import("node:zlib")).createUnzip();
  // A failure of either stream reaches the reader.
  (await import("node:stream")).pipeline(response, unzip, () => {});
  return { status, headers, text: unzip.setEncoding("utf8") };
}

async function proxied(
  url: URL,
  outgoing: Outgoing,
  body: string | undefined,
  proxy: URL,
): Promise<Incoming> {
  const response = await httpFetch(url, { ...outgoing, body, redirect: "manual" });
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    text: response.body?.pipeThrough(new TextDecoderStream()) ?? [],
    via: proxy.origin,
  };
}
