// What DOCX, XLSX and PPTX share: XML parts in a zip file, which point at one another.
import { posix } from "node:path";
import { Readable } from "node:stream";
import { DomUtils } from "htmlparser2";
import JSZip from "jszip";
import { type Element, parseMarkup, streamXml } from "./markup.js";

export type { Element };

export type Parent = Pick<Element, "children">;

/** Where a part points, and the last word of the link's type, such as `chart`. */
export interface Link {
  path: string;
  type: string;
}

const withoutPrefix = (name: string): string => name.slice(name.indexOf(":") + 1);

export const localName = ({ name }: Element): string => withoutPrefix(name);

/** At any depth, by the name without its prefix. */
export const allIn = (parent: Parent | undefined, name: string): Element[] =>
  DomUtils.findAll((element) => localName(element) === name, parent?.children ?? []);

/** All of them, or those of one name. */
export const childrenOf = (parent: Parent | undefined, name?: string): Element[] =>
  (parent?.children ?? []).filter(
    (child): child is Element => DomUtils.isTag(child) && (!name || localName(child) === name),
  );

/** Along a path of children. */
export function childAt(parent: Parent | undefined, ...path: string[]): Element | undefined {
  let element = parent as Element | undefined;
  for (const name of path)
    element = element?.children.find(
      (child): child is Element => DomUtils.isTag(child) && localName(child) === name,
    );
  return element;
}

/** By the name without its prefix. */
export const attributeOf = (element: Element | undefined, name: string): string | undefined =>
  Object.entries(element?.attribs ?? {}).find(([key]) => withoutPrefix(key) === name)?.[1];

export const valueAt = (parent: Parent | undefined, ...path: string[]): string | undefined =>
  attributeOf(childAt(parent, ...path), "val");

/** The id of an element's link. The element may have an id of its own too, with no prefix. */
export const linkId = ({ attribs }: Element): string =>
  Object.entries(attribs).find(([key]) => key.endsWith(":id"))?.[1] ?? "";

export const isTrue = (value = ""): boolean => /^(1|true|on)$/.test(value);

/** A switch is on by being there, unless its value says otherwise. */
export const isOn = (element: Element | undefined): boolean =>
  element !== undefined && isTrue(attributeOf(element, "val") ?? "1");

export const textIn = (element: Element | undefined): string =>
  element ? DomUtils.textContent(element) : "";

/** An archive may unpack to `times` its size, within these bounds in MB. */
const UNPACKED = { times: 100, least: 32, most: 512 };

/** Counts the bytes as they unpack, since the sizes that an archive states may be false. */
async function refuseHuge(zip: JSZip, packed: number): Promise<void> {
  const { times, least, most } = UNPACKED;
  const limit = Math.min(most, Math.max(least, Math.ceil((times * packed) / 2 ** 20)));
  let left = limit * 2 ** 20;
  for (const entry of zip.filter((_, { dir }) => !dir)) {
    await new Promise((resolve) => {
      // A damaged part is reported by its reader, if it has one.
      const stream = entry.nodeStream().on("error", resolve).on("end", resolve);
      stream.on("data", ({ length }: Buffer) => {
        left -= length;
        if (left < 0) resolve(stream.pause());
      });
    });
    if (left < 0)
      throw new Error(
        `it expands to more than ${limit} MB when unpacked. Split it, or save it as text or CSV.`,
      );
  }
}

export class OfficeFile {
  private constructor(private readonly zip: JSZip) {}

  static async open(bytes: Buffer, kind: string): Promise<OfficeFile> {
    const zip = await JSZip.loadAsync(bytes).catch(() => {
      // A locked file is not a zip file, but a compound file around one.
      throw new Error(
        bytes[0] === 0xd0
          ? `it is locked with a password, or is of an old format. Save it as a plain ${kind}.`
          : `it is not a sound ${kind}. Save it again.`,
      );
    });
    await refuseHuge(zip, bytes.length);
    return new OfficeFile(zip);
  }

  has(path: string): boolean {
    return this.zip.file(path) !== null;
  }

  /** Empty if there is no such part. What is stored twice, for old programs too, is there once. */
  async part(path = ""): Promise<Parent> {
    const root = parseMarkup((await this.zip.file(path)?.async("string")) ?? "", { xmlMode: true });
    for (const forms of allIn(root, "AlternateContent"))
      forms.children = childrenOf(forms).slice(0, 1);
    return root;
  }

  /** The elements of some names in a part that may be large, one at a time. */
  async *elements(path: string, names: readonly string[]): AsyncGenerator<Element> {
    const bytes = this.zip.file(path)?.nodeStream();
    if (!bytes) return;
    const pieces = new Readable({ encoding: "utf8" }).wrap(bytes);
    yield* streamXml(pieces, (element) => names.includes(localName(element)));
  }

  /** A part's links, by the ids that it gives them. The path "" is the whole file's. */
  async links(path: string): Promise<Map<string, Link>> {
    const folder = posix.dirname(path);
    const list = await this.part(posix.join(folder, "_rels", `${posix.basename(path)}.rels`));
    return new Map(
      allIn(list, "Relationship").map(({ attribs: { Id = "", Target = "", Type = "" } }) => [
        Id,
        { path: posix.resolve("/", folder, Target).slice(1), type: posix.basename(Type) },
      ]),
    );
  }
}

export const pathsOf = (links: Map<string, Link>, type: string): string[] =>
  [...links.values()].flatMap((link) => (link.type === type ? link.path : []));
