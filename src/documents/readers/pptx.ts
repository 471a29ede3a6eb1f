import {
  allIn,
  childrenOf,
  type Element,
  isTrue,
  linkId,
  localName,
  OfficeFile,
  pathsOf,
} from "../../system/office.js";
import { type Block, captionAfter, type Reading } from "../blocks.js";
import { captioned, drawnIn, openCanvas } from "./drawing.js";
import { paragraphsIn } from "./drawing-text.js";
import { PICTURES, Unread } from "./unread.js";

const SHOW = "ppt/presentation.xml";

const roleOf = (element: Element): string =>
  (localName(element) === "sp" && allIn(element, "ph")[0]?.attribs.type) || "";

/** Each slide is a page: its title, its text, its tables and charts, and its speaker's notes. */
export async function readPptx(bytes: Buffer): Promise<Reading> {
  const file = await OfficeFile.open(bytes, "PPTX");
  const links = await file.links(SHOW);
  const pages: Block[][] = [];
  const unread = new Unread();
  const unreadPages: number[] = [];
  const footers = new Set<string>();
  for (const [index, slide] of allIn(await file.part(SHOW), "sldId").entries()) {
    const [page, where] = [index + 1, `slide ${index + 1}`];
    const canvas = await openCanvas(file, links.get(linkId(slide))?.path ?? "");
    if (!isTrue(childrenOf(canvas.root)[0]?.attribs.show ?? "1")) {
      unread.add("hidden slides", where);
      continue;
    }
    const leftOut = new Set<string>();
    const leaveOut = (what: string): void => void leftOut.add(what);
    const read = (shape: Element, kind: "heading" | "text"): Block[] =>
      paragraphsIn(shape, leaveOut).map((text) => ({ kind, page, text }));
    const readOwn = (shape: Element): Block[] | undefined => {
      const role = roleOf(shape);
      if (/^(ctrT|t)itle$/.test(role)) return read(shape, "heading");
      if (role === "sldNum" || role === "dt") return [];
      if (role !== "ftr") return undefined;
      // A footer is on every slide, and is read on the first.
      const footer = paragraphsIn(shape, leaveOut).join(" ");
      const isNew = !footers.has(footer);
      footers.add(footer);
      return isNew ? read(shape, "text") : [];
    };
    const drawn = drawnIn(canvas.root, { canvas, page, leaveOut, readOwn });
    const [titles = [], texts = [], tables = []] = ["heading", "text", "table"].map((kind) =>
      drawn.filter((block) => block.kind === kind),
    );
    const caption = [titles, texts].flatMap((each) => captionAfter(each, page) || []).join("\n");
    const notes = allIn(await file.part(pathsOf(canvas.links, "notesSlide")[0]), "sp")
      .filter((shape) => roleOf(shape) === "body")
      .flatMap((shape) => read(shape, "text"));
    const blocks = [
      ...titles,
      ...texts,
      ...tables.map((each) => captioned(each, caption)),
      ...notes,
    ];
    pages.push(blocks);
    if (blocks.length === 0 && leftOut.delete(PICTURES)) unreadPages.push(page);
    for (const what of leftOut) unread.add(what, where);
    unread.addLinked(canvas.links.values(), where);
  }
  return {
    blocks: pages.flat(),
    metadata: unreadPages.length > 0 ? { unreadPages: unreadPages.join(", ") } : {},
    unreadParts: unread.list(),
  };
}
