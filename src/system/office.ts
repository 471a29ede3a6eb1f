// What DOCX, XLSX and PPTX share: XML parts in a zip file, which point at one another.
import { posix } from "node:path";
import { Readable } from "node:stream";
import { DomUtils } from "htmlparser2";
import JSZip from "jszip";
import { type Element, parseMarkup, streamXml } from "./markup.js";

export type { Element };

type Parent = Pick<Element, "children">;

const localName = ({ name }: Element): string => name.slice(name.indexOf(":") + 1);

/** At any depth, by the name without its prefix. */
export const allIn = (parent: Parent | undefined, name: string): Element[] =>
  DomUtils.findAll((element) => localName(element) === name, parent?.children ?? []);

/** Along a path of children. */
export function childAt(parent: Parent | undefined, ...path: string[]): Element | undefined {
  let element = parent as Element | undefined;
  for (const name of path)
    element = element?.children.filter(DomUtils.isTag).find((child) => localName(child) === name);
  return element;
}

export const textIn = (element: Element | undefined): string =>
  element ? DomUtils.textContent(element) : "";

export const parseXml = (xml: string): Parent => parseMarkup(xml, { xmlMode: true });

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
  private constructor(readonly zip: JSZip) {}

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

  /** Empty if there is no such part. */
  async text(path: string): Promise<string> {
    return (await this.zip.file(path)?.async("string")) ?? "";
  }

  async part(path: string): Promise<Parent> {
    return parseXml(await this.text(path));
  }

  /** The elements of one name in a part that may be large, one at a time. */
  async *elements(path: string, name: string): AsyncGenerator<Element> {
    const bytes = this.zip.file(path)?.nodeStream();
    if (!bytes) return;
    const pieces = new Readable({ encoding: "utf8" }).wrap(bytes);
    yield* streamXml(pieces, (element) => localName(element) === name);
  }

  /** The paths of the parts that one points at, by the ids that it gives them. */
  async links(path: string): Promise<Map<string, string>> {
    const folder = posix.dirname(path);
    const list = await this.part(`${folder}/_rels/${posix.basename(path)}.rels`);
    return new Map(
      allIn(list, "Relationship").map(({ attribs: { Id = "", Target = "" } }) => [
        Id,
        posix.resolve("/", folder, Target).slice(1),
      ]),
    );
  }
}
