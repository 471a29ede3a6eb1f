import type { Price } from "../core/model.js";
import { NEWER_PRICES } from "./newer-prices.js";
import { PRICE_TABLE } from "./price-table.js";

const SNAPSHOT_DATE = /-20\d\d(-?)(0[1-9]|1[0-2])\1(0[1-9]|[12]\d|3[01])$/;
const OLLAMA_CLOUD = /(^|[/.@"'\s])ollama\.com([/:"'\s]|$)/i;

/**
 * Today's list price of a model, or undefined: a name that only resembles a listed one has none.
 * Where the price varies by the hour it is the highest. `baseUrl` tells Ollama's cloud from a server
 * of one's own.
 */
export function listPrice(id: string, baseUrl?: string): Price | undefined {
  const [, provider = "", name = ""] = /^([^:]*):(?:models\/)?(.*)$/.exec(id.toLowerCase()) ?? [];
  if (provider === "local") return { input: 0, output: 0 };
  if (provider === "ollama") {
    const hosts = [baseUrl, process.env.OLLAMA_HOST];
    const isCloud = name.endsWith("cloud") || hosts.some((host) => OLLAMA_CLOUD.test(host ?? ""));
    return isCloud ? undefined : { input: 0, output: 0 };
  }
  const rows = [PRICE_TABLE, NEWER_PRICES].flatMap((table) => table.get(provider) ?? []);
  const [, ...periods] =
    [name, name.replace(SNAPSHOT_DATE, "-DATE")]
      .map((wanted) => rows.find(([names]) => names.split(" ").includes(wanted)))
      .find(Boolean) ?? [];
  const today = new Date().toISOString();
  const period = periods.findLast(({ from = "" }) => from <= today);
  if (!period) return undefined;
  const { from: _, ...price } = period;
  return price;
}
