// Word keeps the numbers of clauses and headings out of the text, and works them out as it shows it.
import {
  allIn,
  attributeOf,
  childAt,
  type Element,
  type Parent,
  valueAt,
} from "../../system/office.js";
import { textOfRuns } from "../../system/runs.js";

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

export const byId = (elements: Element[], key: string): Map<string | undefined, Element> =>
  new Map(elements.map((element) => [attributeOf(element, key), element]));

function formatted(count: number, format = "decimal"): string {
  const roman = (rest: number): string => {
    const [letters, value] = ROMAN.find(([, each]) => each <= rest) ?? [];
    return letters && value ? letters + roman(rest - value) : "";
  };
  const letter = String.fromCharCode(97 + ((count - 1) % 26)).repeat(
    Math.ceil(Math.min(count, 999) / 26),
  );
  const text = /Roman/.test(format)
    ? roman(count % 4000)
    : /Letter/.test(format)
      ? letter
      : `${count}`.padStart(format === "decimalZero" ? 2 : 1, "0");
  return format.startsWith("upper") ? text.toUpperCase() : text;
}

/**
 * Gives each paragraph, asked for in order and followed by its styles, its number as Word shows it,
 * or its bullet if that is a tick or a box.
 */
export function numberer(numbering: Parent): (holders: Element[]) => string {
  const lists = byId(allIn(numbering, "num"), "numId");
  const schemes = byId(allIn(numbering, "abstractNum"), "abstractNumId");
  const counters = new Map<Element, number[]>();
  const restarted = new Set<Element>();

  return (holders) => {
    const setting = (name: string): string | undefined =>
      holders.map((holder) => valueAt(holder, "pPr", "numPr", name)).find(Boolean);
    const list = lists.get(setting("numId"));
    const scheme = schemes.get(valueAt(list, "abstractNumId"));
    const depth = Math.min(8, Number(setting("ilvl") ?? 0));
    const levels = byId([...allIn(scheme, "lvl"), ...allIn(list, "lvl")], "ilvl");
    const level = levels.get(`${depth}`);
    const format = valueAt(level, "numFmt");
    if (!scheme || !level || format === "none") return "";
    if (format === "bullet") {
      const font = attributeOf(childAt(level, "rPr", "rFonts"), "ascii");
      const bullet = textOfRuns([{ text: valueAt(level, "lvlText") ?? "", font }]);
      return /^[✓✔✗☐☑☒]$/.test(bullet) ? bullet : "";
    }

    const startOf = (at: number): number => Number(valueAt(levels.get(`${at}`), "start") ?? 1);
    const before = counters.get(scheme) ?? [];
    const counts = Array.from(
      { length: depth + 1 },
      (_, at) => before[at] ?? startOf(at) - Number(at === depth),
    );
    const override = byId(allIn(list, "lvlOverride"), "ilvl").get(`${depth}`);
    const restart =
      override && !restarted.has(override) ? valueAt(override, "startOverride") : undefined;
    if (override) restarted.add(override);
    counts[depth] = Number(restart ?? (counts[depth] as number) + 1);
    counters.set(scheme, counts);
    return (valueAt(level, "lvlText") ?? "").replace(/%(\d)/g, (_all, place: string) =>
      formatted(
        counts[Number(place) - 1] ?? 1,
        childAt(level, "isLgl") ? "decimal" : valueAt(levels.get(`${Number(place) - 1}`), "numFmt"),
      ),
    );
  };
}
