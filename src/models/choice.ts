// A choice on a server: the schema that it is sent, and the option and probability in its reply.
import type { JsonSchema, Reply } from "../core/model.js";
import { optionsOf, readOption, unwrapped } from "../prompts/options.js";

/** A token of a reply, with the likeliest others at its place, as Ollama and Chat Completions give them. */
export interface Logprob {
  token: string;
  logprob: number;
  top_logprobs?: Logprob[] | null;
}

/** The most that servers allow. */
export const TOP_LOGPROBS = 20;

/** Whether OpenAI takes these options as an enum. Providers that state no limit are held to its. */
export function fitsEnum(options: readonly string[]): boolean {
  const characters = options.join("").length;
  return options.length <= 1000 && characters <= (options.length > 250 ? 15_000 : 100_000);
}

/**
 * The schema for a server that enforces only objects: a choice becomes an object's one field. One
 * that does not fit is left to the prompt, which lists its options.
 */
export function objectSchema(
  schema: JsonSchema | undefined,
  fits: (options: readonly string[]) => boolean = () => true,
): JsonSchema | undefined {
  const options = optionsOf(schema);
  if (!options) return schema?.type === "object" ? schema : undefined;
  if (!fits(options)) return undefined;
  const choice = { type: "string", enum: options };
  return { type: "object", properties: { choice }, required: ["choice"] };
}

/** The reply to a choice as the JSON string that was asked for. Any other reply is left as it is. */
export function withChoice(
  reply: Reply,
  schema: JsonSchema | undefined,
  logprobs: readonly Logprob[] = [],
): Reply {
  const options = optionsOf(schema);
  if (!options || reply.finish !== "stop" || reply.toolCalls) return reply;
  const option = readOption(reply.text, options);
  if (option === undefined) return { ...reply, text: unwrapped(reply.text) };
  const probability = probabilityOf(option, options, logprobs);
  return {
    ...reply,
    text: JSON.stringify(option),
    ...(probability !== undefined && { probability }),
  };
}

/**
 * Servers give a token's probability among all tokens, also where the schema forced it. So at each
 * token only those count that lead to an option, and of them the share that leads to this one.
 * Options whose tokens are not listed count as the least likely one that is.
 */
function probabilityOf(
  option: string,
  options: readonly string[],
  logprobs: readonly Logprob[],
): number | undefined {
  const written = logprobs.map(({ token }) => token).join("");
  const start = written.lastIndexOf(JSON.stringify(option));
  if (start < 0) return undefined;
  const [own = "", ...all] = [option, ...options].map((each) => JSON.stringify(each));
  let probability = 1;
  let at = 0;
  for (const chosen of logprobs) {
    const before = written.slice(0, at);
    at += chosen.token.length;
    if (at <= start + 1 || before.length >= start + own.length) continue;
    const others = chosen.top_logprobs?.filter(({ token }) => token !== chosen.token) ?? [];
    if (others.length === 0) return undefined;
    const listed = [chosen, ...others];
    const leadsTo = (target: string, { token }: Logprob): boolean => {
      const text = before + token;
      const said = text.slice(start);
      const isOnTheWay = token !== "" && text.startsWith(written.slice(0, start));
      return isOnTheWay && (target.startsWith(said) || said.startsWith(target));
    };
    const massOf = (targets: string[]): number =>
      listed
        .filter((each) => targets.some((target) => leadsTo(target, each)))
        .reduce((sum, { logprob }) => sum + Math.exp(logprob), 0);
    const hasUnlisted = all.some(
      (target) =>
        target.startsWith(before.slice(start)) && !listed.some((each) => leadsTo(target, each)),
    );
    const least = Math.exp(Math.min(...listed.map(({ logprob }) => logprob)));
    probability *= massOf([own]) / (massOf(all) + (hasUnlisted ? least : 0));
  }
  return Number.isFinite(probability) ? probability : undefined;
}
