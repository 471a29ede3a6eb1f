// Reads @pydantic/genai-prices into the rows of src/models/price-table.ts.
import { calcPrice, findProvider, type MatchLogic, type ModelInfo } from "@pydantic/genai-prices";
import type { Price } from "../src/core/model.js";

type Period = Price & { from?: string };
export type Row = [names: string, ...periods: Period[]];

export const PROVIDERS = ["openai", "anthropic", "google", "deepseek", "openrouter"];

/** The names that a rule spells out. The library also takes whatever starts with some of them. */
function namesIn(rule: MatchLogic): string[] {
  if ("or" in rule) return rule.or.flatMap(namesIn);
  if ("and" in rule) return rule.and.flatMap(namesIn);
  return "regex" in rule ? [] : Object.values(rule).filter((name) => !/[-@.:]$/.test(name));
}

/** A model's names, each tried on the library. DATE stands for the date of any snapshot. */
function namesOf(providerId: string, model: ModelInfo): string[] {
  const isIt = (name: string): boolean =>
    calcPrice({}, name, { providerId })?.model.id === model.id;
  const stated = [model.id, ...namesIn(model.match)].map((name) => name.toLowerCase());
  const names = stated
    .filter((name) => providerId !== "openrouter" || name.includes("/"))
    .flatMap((name) =>
      /\d{4}$|\d\d-\d\d$|latest$/.test(name) ? name : [name, `${name}-latest`, `${name}-DATE`],
    );
  return [...new Set(names)].filter((name) => isIt(name.replace("DATE", "20991231")));
}

/** A model that lists no price for its tokens is not taken to be free. */
function priceAt(providerId: string, name: string, timestamp: Date): Price | undefined {
  const listed = calcPrice({}, name, { providerId, timestamp })?.model_price ?? {};
  const rates = ["input", "output", "cache_read", "cache_write"].map(
    (unit) => listed[`${unit}_mtok`],
  );
  const priceIn = (isLong: boolean): Price | undefined => {
    const [input, output, cachedInput, cacheWrite] = rates
      .map((rate) =>
        typeof rate === "object"
          ? ((isLong ? rate.tiers[0]?.price : undefined) ?? rate.base)
          : rate,
      )
      .map((rate) => rate && Number(rate.toPrecision(6)));
    if (input === undefined || output === undefined)
      return name.endsWith(":free") ? { input: 0, output: 0 } : undefined;
    return {
      input,
      output,
      ...(cachedInput !== undefined && { cachedInput }),
      ...(cacheWrite !== undefined && { cacheWrite }),
    };
  };
  const tiers = rates.flatMap((rate) => (typeof rate === "object" ? rate.tiers : []));
  const [above, another] = new Set(tiers.map(({ start }) => start));
  if (another) throw new Error(`${name} has more than two tiers, which a Price cannot hold.`);
  const [usual, long] = [priceIn(false), priceIn(true)];
  return usual && long && above ? { ...usual, longPrompt: { above, ...long } } : usual;
}

/** A period for each day on which the price changes, at its dearest hour. */
function periodsOf(providerId: string, name: string, { prices }: ModelInfo): Period[] {
  const limits = Array.isArray(prices) ? prices.flatMap(({ constraint }) => constraint ?? []) : [];
  const days = limits.flatMap((limit) => (limit.type === "start_date" ? limit.start_date : []));
  const hours = limits.flatMap((limit) =>
    limit.type === "time_of_date" ? [limit.start_time, limit.end_time] : [],
  );
  let previous = "";
  return [undefined, ...days.sort()].flatMap((from) => {
    const [price] = ["00:00:00Z", ...hours]
      .flatMap(
        (hour) => priceAt(providerId, name, new Date(`${from ?? "2000-01-01"}T${hour}`)) ?? [],
      )
      .sort((a, b) => b.output - a.output);
    if (!price || JSON.stringify(price) === previous) return [];
    previous = JSON.stringify(price);
    return { ...(from && { from }), ...price };
  });
}

/** Models of one price share a row. */
export function rowsOf(providerId: string): Row[] {
  const rows = new Map<string, Row>();
  for (const model of findProvider({ providerId })?.models ?? []) {
    const names = namesOf(providerId, model);
    const periods = names[0]
      ? periodsOf(providerId, names[0].replace("DATE", "20991231"), model)
      : [];
    if (periods.length === 0) continue;
    const key = JSON.stringify(periods);
    const shared = rows.get(key)?.[0] ?? [];
    rows.set(key, [[shared, names].flat().join(" "), ...periods]);
  }
  return [...rows.values()];
}
