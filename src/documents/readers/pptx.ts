import { allIn, type Element, OfficeFile, textIn } from "../../system/office.js";
import { type Block, captionAfter, type Reading } from "../blocks.js";

const SHOW = "ppt/presentation.xml";

const paragraphsIn = (element: Element): string[] =>
  allIn(element, "p")
    .map((paragraph) =>
      paragraph.children
        .map((run) =>
          "name" in run && /:br$/.test(run.name)
            ? " "
            : allIn(run as Element, "t")
                .map(textIn)
                .join(""),
        )
        .join("")
        .trim(),
    )
    .filter(Boolean);

const roleOf = (shape: Element): string => allIn(shape, "ph")[0]?.attribs.type ?? "";

/** Each slide is a page: its title, its text, its tables and its speaker's notes. */
export async function readPptx(bytes: Buffer): Promise<Reading> {
  const file = await OfficeFile.open(bytes, "PPTX");
  const links = await file.links(SHOW);
  const blocks: Block[] = [];
  const unreadPages: number[] = [];
  for (const [index, { attribs }] of allIn(await file.part(SHOW), "sldId").entries()) {
    const [page, path] = [index + 1, links.get(attribs["r:id"] ?? "") ?? ""];
    const slide = await file.part(path);
    const add = (shapes: Element[], kind: "heading" | "text"): void => {
      for (const text of shapes.flatMap(paragraphsIn)) blocks.push({ kind, page, text });
    };
    const shapes = allIn(slide, "sp").filter((shape) => !/^(sldNum|dt|ftr)$/.test(roleOf(shape)));
    const titles = shapes.filter((shape) => /^(ctrT|t)itle$/.test(roleOf(shape)));
    add(titles, "heading");
    add(
      shapes.filter((shape) => !titles.includes(shape)),
      "text",
    );
    for (const table of allIn(slide, "tbl")) {
      const [header = [], ...rows] = allIn(table, "tr").map((row) => {
        let text = "";
        // A merged cell is repeated over its columns.
        return allIn(row, "tc").map((cell) => {
          if (!cell.attribs.hMerge) text = paragraphsIn(cell).join(" ");
          return text;
        });
      });
      blocks.push({ kind: "table", page, caption: captionAfter(blocks, page), header, rows });
    }
    const notes = [...(await file.links(path)).values()].find((each) =>
      each.includes("notesSlide"),
    );
    add(
      allIn(await file.part(notes ?? ""), "sp").filter((shape) => roleOf(shape) === "body"),
      "text",
    );
    if (blocks.at(-1)?.page !== page && allIn(slide, "pic").length > 0) unreadPages.push(page);
  }
  return {
    blocks,
    metadata: unreadPages.length > 0 ? { unreadPages: unreadPages.join(", ") } : {},
  };
}
