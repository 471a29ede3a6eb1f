// Word keeps the numbers of clauses and headings out of the text, and works them out as it shows it.
import mammoth from "mammoth";
import { allIn, childAt, type Element, OfficeFile, parseXml } from "../../system/office.js";
import type { Reading } from "../blocks.js";
import { readHtml } from "./html.js";

const MAIN = "word/document.xml";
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

const valueAt = (parent: Element | undefined, ...path: string[]): string | undefined =>
  childAt(parent, ...path)?.attribs["w:val"];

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

/** Gives each paragraph, asked for in order, its number as Word shows it; or nothing. */
async function numberer(file: OfficeFile): Promise<(paragraph: Element) => string> {
  const [numbering, styleSheet] = await Promise.all([
    file.part("word/numbering.xml"),
    file.part("word/styles.xml"),
  ]);
  const byId = (elements: Element[], key: string): Map<string | undefined, Element> =>
    new Map(elements.map((element) => [element.attribs[key], element]));
  const lists = byId(allIn(numbering, "num"), "w:numId");
  const schemes = byId(allIn(numbering, "abstractNum"), "w:abstractNumId");
  const styles = byId(allIn(styleSheet, "style"), "w:styleId");
  const counters = new Map<Element, number[]>();
  const restarted = new Set<Element>();

  return (paragraph) => {
    const holders = [paragraph];
    for (
      let style = styles.get(valueAt(paragraph, "pPr", "pStyle"));
      style && !holders.includes(style);
      style = styles.get(valueAt(style, "basedOn"))
    )
      holders.push(style);
    const setting = (name: string): string | undefined =>
      holders.map((holder) => valueAt(holder, "pPr", "numPr", name)).find(Boolean);
    const list = lists.get(setting("numId"));
    const scheme = schemes.get(valueAt(list, "abstractNumId"));
    const depth = Math.min(8, Number(setting("ilvl") ?? 0));
    const levels = byId([...allIn(scheme, "lvl"), ...allIn(list, "lvl")], "w:ilvl");
    const level = levels.get(`${depth}`);
    if (!scheme || !level || /bullet|none/.test(valueAt(level, "numFmt") ?? "")) return "";

    const startOf = (at: number): number => Number(valueAt(levels.get(`${at}`), "start") ?? 1);
    const before = counters.get(scheme) ?? [];
    const counts = Array.from(
      { length: depth + 1 },
      (_, at) => before[at] ?? startOf(at) - Number(at === depth),
    );
    const override = byId(allIn(list, "lvlOverride"), "w:ilvl").get(`${depth}`);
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

export async function readDocx(bytes: Buffer): Promise<Reading> {
  const file = await OfficeFile.open(bytes, "DOCX");
  const [xml, numberOf] = await Promise.all([file.text(MAIN), numberer(file)]);
  let [numbered, from] = ["", 0];
  for (const paragraph of allIn(parseXml(xml), "p")) {
    const number = numberOf(paragraph).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const end = childAt(paragraph, "pPr")?.endIndex;
    if (!number || !end) continue;
    numbered += `${xml.slice(from, end + 1)}<w:r><w:t xml:space="preserve">${number} </w:t></w:r>`;
    from = end + 1;
  }
  const buffer = numbered
    ? await file.zip.file(MAIN, numbered + xml.slice(from)).generateAsync({ type: "nodebuffer" })
    : bytes;
  const convertImage = mammoth.images.imgElement(async () => ({ src: "" }));
  const { value } = await mammoth.convertToHtml({ buffer }, { convertImage }).catch(() => {
    throw new Error("it is not a sound DOCX. Save it again.");
  });
  return readHtml(value);
}
