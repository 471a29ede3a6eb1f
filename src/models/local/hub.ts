import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, ReflexionError } from "../../core/errors.js";
import type { ModelControls } from "../../core/model.js";
import { cacheFolder } from "../../system/cache-folder.js";
import { withFileLock } from "../../system/lock.js";
import { keyFor } from "../../system/secrets.js";
import { ProviderError } from "../failure.js";
import { httpFetch } from "../fetch.js";
import { retrier, type Try } from "../retry.js";

/** The hub answered that it will not serve this file. */
export class HubRefusal extends ReflexionError {
  constructor(
    what: string,
    readonly status: number,
  ) {
    const remedy = "Check the name; for a gated model, set HF_TOKEN.";
    super("model", `The model hub answered ${status} for ${what}. ${remedy}`);
  }
}

export function cachedPath(repository: string, file: string): string {
  return cacheFolder("models", repository, file);
}

/** Gives `target`, which `make` writes unless it is there or another process does. */
export async function makeOnce(
  target: string,
  { signal }: ModelControls,
  make: () => Promise<void>,
): Promise<string> {
  if (existsSync(target)) return target;
  await mkdir(dirname(target), { recursive: true });
  await withFileLock(`${target}.lock`, signal, async () => {
    if (!existsSync(target)) await make();
  });
  return target;
}

/** The path of a hub file in the cache. A download is resumed, checked, and made once. */
export function hubFile(
  repository: string,
  file: string,
  controls: ModelControls,
): Promise<string> {
  const path = cachedPath(repository, file);
  const name = `${repository}/${file}`;
  return makeOnce(path, controls, async () => {
    // A call's timeout is too short for gigabytes, so only a stalled download times out.
    const patient = { ...controls, timeoutSeconds: undefined, onRetry: controls.onNotice };
    await retrier(name)(patient, (attempt) =>
      download(repository, file, path, attempt, controls).catch((error: unknown) => {
        if (error instanceof ReflexionError) throw error;
        const { code, cause } = error as NodeJS.ErrnoException;
        if (code === "ENOSPC" || code === "EACCES") {
          const remedy = "Make room, or point XDG_CACHE_HOME elsewhere.";
          throw new ProviderError(`${path} could not be written (${code}). ${remedy}`);
        }
        const remedy = "Check the network, or set HF_ENDPOINT to a mirror.";
        const message = `${name} could not be downloaded: ${messageOf(cause ?? error)}. ${remedy}`;
        throw new ProviderError(message, { retryable: true });
      }),
    );
  });
}

async function download(
  repository: string,
  file: string,
  path: string,
  attempt: Try,
  controls: ModelControls,
): Promise<void> {
  const name = `${repository}/${file}`;
  const partial = `${path}.part`;
  const had = (await stat(partial).catch(() => undefined))?.size ?? 0;
  const { response, sha256 } = await request(repository, file, had, attempt.signal);
  const { status, headers, body } = response;
  if (!response.ok || !body) {
    await body?.cancel();
    if ([401, 403, 404, 451].includes(status)) throw new HubRefusal(name, status);
    if (status === 416) await rm(partial);
    throw new ProviderError(`The model hub answered ${status} for ${name}.`, {
      retryable: true,
      waitMs: Number(headers.get("retry-after")) * 1000 || undefined,
    });
  }

  const resumed = status === 206;
  const digest = createHash("sha256");
  if (resumed) for await (const chunk of createReadStream(partial)) digest.update(chunk);
  let bytes = resumed ? had : 0;
  const totalBytes = bytes + Number(headers.get("content-length"));
  let reportedAt = 0;
  await pipeline(
    body,
    async function* (chunks: AsyncIterable<Uint8Array>) {
      for await (const chunk of chunks) {
        attempt.queued();
        digest.update(chunk);
        bytes += chunk.length;
        if (Date.now() - reportedAt > 100 || bytes === totalBytes) {
          reportedAt = Date.now();
          controls.onProgress?.({ label: `Downloading ${name}`, bytes, totalBytes });
        }
        yield chunk;
      }
    },
    createWriteStream(partial, { flags: resumed ? "a" : "w" }),
  );
  if (sha256 && digest.digest("hex") !== sha256) {
    await rm(partial);
    const message = `${name} arrived damaged: its checksum is wrong.`;
    throw new ProviderError(message, { retryable: true });
  }
  await rename(partial, path);
}

/** Redirects are followed here, as the checksum is on the hub's own answer, not on its CDN's. */
async function request(
  repository: string,
  file: string,
  from: number,
  signal: AbortSignal,
): Promise<{ response: Response; sha256?: string }> {
  const hub = new URL(
    `${process.env.HF_ENDPOINT?.replace(/\/$/, "") || "https://huggingface.co"}/`,
  );
  const token = keyFor("hub");
  let url = new URL(`${repository}/resolve/main/${file}`, hub);
  let sha256: string | undefined;
  for (let hops = 0; ; hops++) {
    const headers = {
      "accept-encoding": "identity",
      ...(from > 0 && { range: `bytes=${from}-` }),
      ...(token && url.origin === hub.origin && { authorization: `Bearer ${token}` }),
    };
    const response = await httpFetch(url, { headers, signal, redirect: "manual" });
    const etag = response.headers.get("x-linked-etag") ?? response.headers.get("etag");
    if (url.origin === hub.origin) sha256 ??= /^(?:W\/)?"?([0-9a-f]{64})"?$/.exec(etag ?? "")?.[1];
    const location = response.headers.get("location");
    if (!location || hops === 5) return { response, sha256 };
    await response.body?.cancel();
    url = new URL(location, url);
  }
}
