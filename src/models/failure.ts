import { isRecord, parseJson } from "../core/codec.js";
import { type ErrorCode, ReflexionError } from "../core/errors.js";
import { clip, toJson } from "../core/text.js";
import { redact } from "../system/secrets.js";

type Headers = Record<string, string | string[] | undefined>;

/** What an error message needs to know about a provider. */
export interface Provider {
  /** The model's id. */
  id: string;
  keyVariable?: string;
  /** What to do when nothing listens. */
  whenDown?: string;
  /** What to do about a 404. */
  whenMissing?: string;
}

interface Details {
  code?: ErrorCode;
  retryable?: boolean;
  /** The server cannot be reached. Retried only if it has answered before. */
  unreachable?: boolean;
  /** A 429, which holds back every call to the provider. */
  rateLimited?: boolean;
  /** The provider worked on the request, so it probably charges for it. */
  billed?: boolean;
  /** How long the provider asked us to wait. */
  waitMs?: number;
  /** For a refused request: the provider's words, and the field if it named one. */
  rejection?: string;
  /** A content filter turned the prompt away. */
  filtered?: boolean;
}

export class ProviderError extends ReflexionError {
  constructor(
    message: string,
    readonly details: Details = {},
  ) {
    super(details.code ?? "model", redact(message));
  }
}

/** The ways in which servers say that a prompt does not fit. */
const OVERFLOW = new RegExp(
  [
    "exceed_context_size|request_too_large|context.window|context.length.exceeded",
    "(exceed(s|ed)?|(greater|longer|larger) than) [\\w' ]{0,30}context (length|size|limit)",
    "context (size|limit) (has been |is )?exceeded|context length (of|is) only",
    "maximum (context|prompt|(allowed )?input|model) length|exceeded model token limit",
    "(prompt|input) (is )?too long|reduce the length of the messages|range of input length",
    "(input|prompt) token count.{0,30} exceeds|tokens \\+ `max_new_tokens` must be",
  ].join("|"),
  "i",
);
/** The model wrote something that the server could not accept; another sample may do. */
const BAD_SAMPLE =
  /json_validate_failed|tool_use_failed|output_parse_failed|error parsing tool call/;
const NO_CREDIT = /insufficient_quota|credit balance is too low/;
const BAD_KEY = /API key (not valid|expired)/;
const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "EHOSTUNREACH", "ENETUNREACH"];

/** For errors inside a 200, which have no status of their own. */
const STATUS_BY_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
  not_supported_error: 501,
  overloaded_error: 529,
};

/** Whether a body or a chunk under status 200 is an error. */
export function isErrorBody(body: Record<string, unknown>): boolean {
  return Boolean(body.error) || body.object === "error" || body.type === "error";
}

/** The error in a body of any provider: `{error: text}`, `{error: {…}}`, flat, listed, or no JSON. */
function errorIn(body: unknown): Record<string, unknown> {
  const first = Array.isArray(body) ? body[0] : body;
  const inner = isRecord(first) ? (first.error ?? first) : first;
  return isRecord(inner) ? inner : { message: inner };
}

function wordsOf(error: Record<string, unknown>): string {
  const words = error.message ?? error.detail ?? error;
  return typeof words === "string" ? words.trim() : toJson(words);
}

/** Classifies the error body of any provider. */
export function failureOf(
  provider: Provider,
  httpStatus: number,
  body: unknown,
  headers: Headers = {},
): ProviderError {
  const error = errorIn(body);
  // A gateway passes on the error of the provider behind it.
  const raw = isRecord(error.metadata) && error.metadata.raw;
  const errors = raw ? [error, errorIn(parseJson(String(raw)) ?? raw)] : [error];
  const words = errors.map(wordsOf).join(": ");
  const said = clip(words, 500);
  const labels = errors.map(({ type, code }) => `${type} ${code}`).join(" ");
  const all = `${labels} ${words}`;
  const stated = Number(error.code) >= 400 ? Number(error.code) : STATUS_BY_TYPE[`${error.type}`];
  const status = httpStatus === 200 ? (stated ?? 500) : httpStatus;
  const answered = httpStatus === 200 ? "reported an error" : `answered ${status}`;
  const cause = `${provider.id} ${answered}${said ? `: ${said.replace(/\.$/, "")}` : ""}.`;
  const billed = httpStatus === 200 && status >= 500;
  const fail = (remedy: string | undefined, details?: Details): ProviderError =>
    new ProviderError(remedy ? `${cause} ${remedy}` : cause, { billed, ...details });

  if (BAD_SAMPLE.test(all)) return fail(undefined, { retryable: true, billed: true });
  if (status === 413 || (status !== 429 && OVERFLOW.test(all))) {
    return fail(undefined, { code: "context-overflow", billed: false });
  }
  if (status === 402 || NO_CREDIT.test(all)) {
    return fail("Add credit to the account, or use another model.");
  }
  if (labels.includes("content_filter")) return fail(undefined, { filtered: true });
  const advice = headers["x-should-retry"];
  const transient = [408, 409, 429].includes(status) || (status >= 500 && status !== 501);
  if (advice === "true" || (advice !== "false" && transient)) {
    return fail(undefined, {
      retryable: true,
      rateLimited: status === 429,
      waitMs: waitOf(headers, toJson(errors)),
    });
  }
  if (status === 401 || status === 403 || BAD_KEY.test(words)) {
    return fail(`Check ${provider.keyVariable ?? "the provider's key"}.`);
  }
  if (status === 404) return fail(provider.whenMissing ?? "Check the model's name and the URL.");
  if (status < 400) return fail(`Use the URL that it points to: ${headers.location}`);
  return fail(undefined, { rejection: `${errors.at(-1)?.param ?? ""} ${said}`.trim() });
}

/** Google gives the wait only in the body, as a field and in words. */
function waitOf(headers: Headers, body: string): number | undefined {
  const after = String(headers["retry-after"]);
  return [
    Number(headers["retry-after-ms"] || Number.NaN),
    Number(after || Number.NaN) * 1000,
    /[a-z]/i.test(after) ? Date.parse(after) - Date.now() : Number.NaN,
    Number(/(?:"retryDelay":"|retry in )([\d.]+)s/.exec(body)?.[1]) * 1000,
  ].find((waitMs) => waitMs >= 0);
}

/** `reason` is the server's own word for the ending, if it gave one. */
export function brokenReply(provider: Provider, reason?: string): ProviderError {
  const why = reason ? `, for the reason "${clip(String(reason), 100)}"` : "";
  return new ProviderError(`The reply of ${provider.id} broke off before its end${why}.`, {
    retryable: true,
    billed: true,
  });
}

/** A request that got no answer. `whenDown` is the remedy if nothing listens. */
export function connectionFailure(
  what: string,
  { code = "", message }: NodeJS.ErrnoException,
  whenDown = "",
  otherwise = "",
): ProviderError {
  const unreachable = UNREACHABLE.includes(code);
  const untrusted = /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code);
  const trust = "If a private authority signed its certificate, set NODE_EXTRA_CA_CERTS.";
  const remedy = unreachable ? whenDown : untrusted ? trust : otherwise;
  return new ProviderError(`${what} (${code || message}). ${remedy}`.trim(), {
    retryable: !untrusted && !/CERT|TLS|SSL|EPROTO/.test(code),
    unreachable,
  });
}
