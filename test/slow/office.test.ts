// Office files are read as their programs show them, and what is left out is named.
import { describe, expect, test } from "vitest";
import { indexDocuments } from "../../src/documents/indexing.js";
import { readDocx } from "../../src/documents/readers/docx.js";
import { readPptx } from "../../src/documents/readers/pptx.js";
import { readXlsx } from "../../src/documents/readers/xlsx.js";
import { openStore } from "../../src/index.js";
import { project } from "../support/cli.js";
import { zipped } from "../support/documents.js";

/** Each link's id is its type, and it points at a part of that name. */
const links = (...types) =>
  types
    .map((type) => `<Relationship Id="${type}" Type="x/${type}" Target="/${type}.xml"/>`)
    .join("");
const linesOf = ({ blocks }) =>
  blocks.flatMap((block) =>
    block.kind === "table"
      ? [`[${block.caption}]`, ...[block.header, ...block.rows].map((row) => row.join("|"))]
      : block.text,
  );
const points = (...values) =>
  values.map((v, at) => (v === "" ? "" : `<c:pt idx="${at}"><c:v>${v}</c:v></c:pt>`)).join("");
const series = (name, labels, values) =>
  `<c:ser><c:tx><c:v>${name}</c:v></c:tx><c:cat>${labels}</c:cat><c:val><c:numCache>${values}</c:numCache></c:val></c:ser>`;
const HALVES = `<c:lvl>${points("H1", "H2", "H1")}</c:lvl><c:lvl>${points(2023, "", 2024)}</c:lvl>`;
const CHART = `<c:chart><c:title><c:tx><a:p><a:r><a:t>Sales</a:t></a:r></a:p></c:tx></c:title><c:plotArea><c:barChart>${series("Units", HALVES, points(7, "", 9))}${series("Share", HALVES, `<c:formatCode>0%</c:formatCode>${points(0.25, 0.5, 1)}`)}</c:barChart></c:plotArea></c:chart>`;
const CHART_ROWS = ["|Units|Share", "2023 H1|7|25%", "2023 H2||50%", "2024 H1|9|100%"];

/** `<` is merged with the cell to its left, and `^` with the one above. */
const TABLES = [
  [
    "groups of columns",
    "Details|Values|<; Area|Units|Done; East|7|yes",
    "[]; Details Area|Values Units|Values Done; East|7|yes",
  ],
  [
    "labels and headings",
    "Area|Shop|2024|<; ^|^|H1|H2; North|Leeds|1|2; ^|York|Shut|<",
    "[]; Area|Shop|2024 H1|2024 H2; North|Leeds|1|2; North|York|Shut|Shut",
  ],
  [
    "a heading alone in its row",
    "|Year ended|<; |2023|2024; Sales|1|2",
    "[]; |Year ended 2023|Year ended 2024; Sales|1|2",
  ],
  [
    "a title and a section",
    "Stock|<|<; Item|Old|New; Fruit|<|<; Figs|1|2",
    "[Stock]; Item|Old|New; Fruit||; Figs|1|2",
  ],
  [
    "a heading over merged cells only",
    "Plan|Week|Weekend; Basic|Email|<; Plus|Phone|<",
    "[]; Plan|Week|Weekend; Basic|Email|Email; Plus|Phone|Phone",
  ],
  [
    "a first row that is no heading",
    "Name|<|Role; Ann|Lee|Chair; Bo|Kim|Clerk",
    "[]; Name|Name|Role; Ann|Lee|Chair; Bo|Kim|Clerk",
  ],
  [
    "units under the heading",
    "Item|2023|2024; |£m|£m; Sales|1|2",
    "[]; Item|2023 £m|2024 £m; Sales|1|2",
  ],
  ["a heading merged over an empty row", "Item|Cost; ^|^; Figs|low", "[]; Item|Cost; Figs|low"],
].map(([name, given, read]) => [
  name,
  given.split("; ").map((row) => row.split("|")),
  read.split("; "),
]);

const run = (text, look = "") => `<w:r><w:rPr>${look}</w:rPr><w:t>${text}</w:t></w:r>`;
const paragraph = (inner, look = "") => `<w:p><w:pPr>${look}</w:pPr>${inner}</w:p>`;
const document = (body, parts = {}) =>
  zipped({ "word/document.xml": `<w:document><w:body>${body}</w:body></w:document>`, ...parts });
const docx = async (body, parts) => readDocx(await document(body, parts));

describe("DOCX", () => {
  const UP = '<w:vertAlign w:val="superscript"/>';
  const mark = (type, inner = "") =>
    `<w:r><w:fldChar w:fldCharType="${type}">${inner}</w:fldChar></w:r>`;
  const field = (code, result, form = "") =>
    `${mark("begin", `<w:ffData>${form}</w:ffData>`)}<w:r><w:instrText>${code}</w:instrText></w:r>${result}${mark("end")}`;
  const math = (text) => `<m:r><m:t>${text}</m:t></m:r>`;
  const fraction = (over, under) =>
    `<m:f><m:num>${math(over)}</m:num><m:den>${math(under)}</m:den></m:f>`;
  const cell = (text, look = "") => `<w:tc><w:tcPr>${look}</w:tcPr>${paragraph(run(text))}</w:tc>`;
  const table = (...rows) => `<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join("")}</w:tbl>`;

  test.each(
    [
      ["10^-12 g", run("10") + run("-1", UP) + run("2", UP) + run(" g")],
      ["5 m² on the 1st", run("5 m") + run("2", UP) + run(" on the 1") + run("st", UP)],
      ["CO₂", run("CO") + run("2", '<w:vertAlign w:val="subscript"/>')],
      ["7%", run("5", "<w:strike/>") + run("7%", '<w:strike w:val="0"/>'), "struck-out text"],
      ["7%", run("5", '<w:rStyle w:val="Aside"/>') + run("7%"), "hidden text"],
      [
        "7%",
        `<w:del>${run("5")}</w:del><w:ins>${run("7%")}</w:ins>`,
        "text deleted in tracked changes",
      ],
      ["See 4.2", `${run("See ")}<w:fldSimple w:instr="REF a">${run("4.2")}</w:fldSimple>`],
      [
        "yes",
        field("IF", field("REF a", mark("separate") + run("9")) + mark("separate") + run("yes")),
      ],
      ["See", run("See ") + field("REF a", ""), "fields with no saved result"],
      [
        "☒☐",
        ["<w:checked/>", '<w:default w:val="0"/>']
          .map((state) => field("FORMCHECKBOX", "", `<w:checkBox>${state}</w:checkBox>`))
          .join(""),
      ],
      [
        "No",
        field(
          "FORMDROPDOWN",
          "",
          '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Yes"/><w:listEntry w:val="No"/></w:ddList>',
        ),
      ],
      [
        "☒",
        '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr></w:sdt>',
      ],
      [
        "Name:",
        `${run("Name:")}<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>${run("Click here")}</w:sdt>`,
      ],
      [
        "☑ 5 μg",
        `<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>${run(" 5 ")}${run("m", '<w:rFonts w:ascii="Symbol"/>')}${run("g")}`,
      ],
      [
        "1 3/4=(a+b)/2",
        `<m:oMath>${math(1)}${fraction(3, 4)}${math("=")}${fraction("a+b", 2)}</m:oMath>`,
      ],
      [
        "√(x^2)",
        `<m:oMath><m:rad><m:deg/><m:e><m:sSup><m:e>${math("x")}</m:e><m:sup>${math(2)}</m:sup></m:sSup></m:e></m:rad></m:oMath>`,
      ],
      [
        "A",
        `${run("A")}<w:r><w:object><o:OLEObject ProgID="Equation.3"/></w:object></w:r>`,
        "equations of the old editor",
      ],
      ["A", `${run("A")}<w:r><w:drawing><pic:pic/></w:drawing></w:r>`, "pictures"],
      ["A", `${run("A")}<w:r><w:commentReference/></w:r>`, "comments"],
    ].map(([text, runs, ...unread]) => [text, unread, runs]),
  )("reads %s, without %j", async (text, unread, runs) => {
    const reading = await docx(paragraph(runs), {
      "word/styles.xml":
        '<w:style w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style><w:style w:styleId="Aside"><w:basedOn w:val="Base"/></w:style>',
    });
    expect([linesOf(reading), reading.unreadParts]).toEqual([[text], unread]);
  });

  test("a deleted clause has no number, and a paragraph whose end is deleted runs on", async () => {
    const clause = (inner, end = "") =>
      paragraph(inner, `<w:numPr><w:numId w:val="1"/></w:numPr><w:rPr>${end}</w:rPr>`);
    const reading = await docx(
      clause(run("Price")) +
        clause(`<w:del>${run("Tax")}</w:del>`, "<w:del/>") +
        clause(run("Law "), "<w:del/>") +
        clause(run("and courts")),
      {
        "word/numbering.xml":
          '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
      },
    );
    expect(linesOf(reading)).toEqual(["1. Price", "2. Law and courts"]);
  });

  test.each(TABLES)("a table with %s", async (_name, rows, read) => {
    const merged = { "<": "<w:hMerge/>", "^": "<w:vMerge/>" };
    const stored = rows.map((row) =>
      row.map((text) => (merged[text] ? cell("", merged[text]) : cell(text))).join(""),
    );
    expect(linesOf(await docx(table(...stored)))).toEqual(read);
  });

  test("rows may start late, be deleted, have signs apart, and hold tables", async () => {
    const wide = '<w:gridSpan w:val="2"/>';
    const inner = table(cell("Size") + cell("Box"), cell("S") + cell("4"));
    const reading = await docx(
      table(
        `<w:trPr><w:gridBefore w:val="1"/></w:trPr>${cell("2024", wide)}`,
        cell("Figs") + cell("$") + cell("12"),
        `<w:trPr><w:del/></w:trPr>${cell("Plums")}${cell("9", wide)}`,
        `<w:tc>${paragraph(run("Pears"))}${inner}</w:tc>${cell("3", wide)}`,
      ),
    );
    expect(linesOf(reading)).toEqual([
      "[]",
      "|2024",
      "Figs|$12",
      "Pears|3",
      "[Pears]",
      "Size|Box",
      "S|4",
    ]);
  });

  test("notes, text boxes and charts follow their paragraph, and margins come last", async () => {
    const box = `<w:txbxContent>${paragraph(run("Boxed"))}</w:txbxContent>`;
    const drawn = `<mc:AlternateContent><mc:Choice><w:drawing>${box}<c:chart r:id="chart"/></w:drawing></mc:Choice><mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent>`;
    const reading = await docx(
      `${paragraph(`${run("Fee 12")}<w:r><w:footnoteReference w:id="5"/>${drawn}</w:r>`)}<w:sectPr><w:headerReference r:id="header"/><w:footerReference r:id="footer"/></w:sectPr>`,
      {
        "word/_rels/document.xml.rels": links("chart", "header", "footer", "footnotes"),
        "chart.xml": CHART,
        "footnotes.xml": `<w:footnote w:id="5">${paragraph(run("Before tax"))}</w:footnote>`,
        "header.xml": paragraph(run("Draft")),
        "footer.xml": paragraph(run("Page ") + field("PAGE", mark("separate") + run("3"))),
      },
    );
    expect(linesOf(reading).filter((line) => !line.endsWith("Chart: Sales]"))).toEqual([
      "Fee 12[^1]",
      "[^1]: Before tax",
      "Boxed",
      ...CHART_ROWS,
      "Page header: Draft",
    ]);
  });
});

describe("PPTX", () => {
  const words = (text, look = "") => `<a:r><a:rPr ${look}/><a:t>${text}</a:t></a:r>`;
  const shape = (runs, look = "") => `<p:sp><p:nvSpPr>${look}</p:nvSpPr><a:p>${runs}</a:p></p:sp>`;
  const pptx = async (shapes, parts = {}) =>
    readPptx(
      await zipped({
        "ppt/presentation.xml": '<p:sldId id="1" r:id="old"/><p:sldId id="2" r:id="slide"/>',
        "ppt/_rels/presentation.xml.rels": links("old", "slide"),
        "old.xml": `<p:sld show="0">${shape(words("Old plan"))}</p:sld>`,
        "slide.xml": `<p:sld><p:spTree>${shapes}</p:spTree></p:sld>`,
        ...parts,
      }),
    );

  test.each(TABLES)("a table with %s", async (_name, rows, read) => {
    const merged = { "<": '<a:tc hMerge="1"/>', "^": '<a:tc vMerge="1"/>' };
    const stored = rows.map(
      (row) =>
        `<a:tr>${row.map((text) => merged[text] ?? `<a:tc><a:p>${words(text)}</a:p></a:tc>`).join("")}</a:tr>`,
    );
    expect(linesOf(await pptx(`<a:tbl>${stored.join("")}</a:tbl>`))).toEqual(read);
  });

  test("charts and diagrams are read, and what is hidden or struck is named", async () => {
    const reading = await pptx(
      shape(words("10") + words("6", 'baseline="30000"') + words("5", 'strike="sngStrike"')) +
        shape(words("Secret"), '<p:cNvPr hidden="1"/>') +
        '<c:chart r:id="chart"/><cx:chart r:id="chartEx"/><dgm:relIds r:dm="diagramData"/><p:pic/>',
      {
        "_rels/slide.xml.rels": links("chart", "chartEx", "diagramData", "comments"),
        "chart.xml": CHART,
        "diagramData.xml": `<dgm:pt><a:p>${words("Hire")}</a:p></dgm:pt>`,
      },
    );
    expect(linesOf(reading)).toEqual(["10^6", "Hire", "[10^6\nHire\nChart: Sales]", ...CHART_ROWS]);
    expect(reading.blocks[0].page).toBe(2);
    expect(reading.unreadParts).toEqual([
      "hidden slides (slide 1)",
      ...[
        "struck-out text",
        "hidden shapes",
        "charts whose values could not be read",
        "pictures",
        "comments",
      ].map((what) => `${what} (slide 2)`),
    ]);
  });
});

describe("XLSX", () => {
  const words = (text, style = 0) => `<c t="inlineStr" s="${style}"><is><t>${text}</t></is></c>`;
  const rowsOf = (...rows) => rows.map((row) => `<row>${row}</row>`).join("");
  const xlsx = async (sheet, { format = "0", book = "", ...parts } = {}) =>
    readXlsx(
      await zipped({
        "xl/workbook.xml": `${book}<sheet name="" r:id="sheet"/>`,
        "xl/_rels/workbook.xml.rels": links("sheet"),
        "xl/styles.xml": `<numFmt numFmtId="164" formatCode='${format}'/><fonts><font/><font><strike/></font><font><name val="Wingdings"/></font></fonts><cellXfs><xf/><xf numFmtId="164"/><xf fontId="1"/><xf fontId="2"/><xf><alignment horizontal="centerContinuous"/></xf></cellXfs>`,
        "sheet.xml": `<worksheet>${sheet}</worksheet>`,
        ...parts,
      }),
    );

  test.each(TABLES)("a table with %s", async (_name, rows, read) => {
    const merges = rows.flatMap((row, y) =>
      row.map((text, x) => {
        let [right, bottom] = [x, y];
        while (row[right + 1] === "<") right++;
        while (rows[bottom + 1]?.[x] === "^") bottom++;
        const isMerged = !"<^".includes(text) && right + bottom > x + y;
        return isMerged
          ? `<mergeCell ref="${"ABCD"[x]}${y + 1}:${"ABCD"[right]}${bottom + 1}"/>`
          : "";
      }),
    );
    const stored = rows.map((row) => row.map((text) => words(text.replace(/[<^]/, ""))).join(""));
    expect(linesOf(await xlsx(rowsOf(...stored) + merges.join("").replaceAll(",", "")))).toEqual(
      read,
    );
  });

  test("a merge may reach the end of the sheet, and a heading may be centred across cells", async () => {
    const reading = await xlsx(
      `${rowsOf(words("Stock"), `<c/>${words("2024", 4)}<c s="4"/>`, words("Item") + words("H1") + words("H2"), words("Figs") + words(1) + words(2), `<c/>${words(3)}${words(4)}`)}<mergeCell ref="A1:XFD1"/><mergeCell ref="A4:A1048576"/>`,
    );
    expect(linesOf(reading)).toEqual(["[Stock]", "Item|2024 H1|2024 H2", "Figs|1|2", "Figs|3|4"]);
  });

  test.each([
    ["dd.mm.yyyy", 46085.2125, "2026-03-04"],
    ["d/m/yy h:mm", 46085.2125, "2026-03-04 05:06"],
    ["yyyy年m月d日", 46085, "2026-03-04"],
    ["[$-407]d. mmmm yyyy;@", 46085, "4. März 2026"],
    ["mmm-yy", 46085, "Mar 2026"],
    ["dd.mm.yyyy", 44623, "2026-03-04", '<workbookPr date1904="1"/>'],
    ["[h]:mm", 1.5, "36:00", '<workbookPr date1904="1"/>'],
    ["£#,##0", 1234.4, "£1,234"],
    ["#,##0.00 [$€-407]", 1234.5, "1,234.50 €"],
    ["#,##0;[Red]#,##0", -1234, "-1,234"],
    ["#,##0;[Red](#,##0)", -1234, "(1,234)"],
    ["0.00 USD", 1.5, "1.5"],
  ])("the format %s gives %d as %s", async (format, value, text, book = "") => {
    expect(linesOf(await xlsx(rowsOf(`<c s="1"><v>${value}</v></c>`), { format, book }))).toEqual([
      text,
    ]);
  });

  test("raised digits, ticks, charts and margins are read, and struck text is not", async () => {
    const rich = (look, first, second) =>
      `<c t="inlineStr"><is><r><t>${first}</t></r><r><rPr>${look}</rPr><t>${second}</t></r></is></c>`;
    const reading = await xlsx(
      `${rowsOf(rich('<vertAlign val="superscript"/>', 10, 6) + rich("<strike/>", 7, 5) + words("Old", 2) + words("ü", 3))}<headerFooter><oddFooter>&amp;L&amp;"Arial"&amp;12R&amp;&amp;D&amp;RPage &amp;P</oddFooter></headerFooter>`,
      {
        "_rels/sheet.xml.rels": links("drawing"),
        "drawing.xml": '<c:chart r:id="chart"/>',
        "_rels/drawing.xml.rels": links("chart"),
        "chart.xml": CHART,
      },
    );
    expect(linesOf(reading)).toEqual([
      "[]",
      "10^6|7|✓",
      "[Chart: Sales]",
      ...CHART_ROWS,
      "Page footer: R&D",
    ]);
    expect(reading.unreadParts).toEqual(["struck-out text"]);
  });

  test("what is hidden or was never computed is named, but what is filtered or folded is read", async () => {
    const row = (name, look, last = words(2)) =>
      `<row ${look}>${words(name)}${words("x")}${last}</row>`;
    const sheet = `<col min="2" max="2" hidden="1"/>${row("Item", "", words("Cost"))}${row("Hid", 'hidden="1"')}${row("Folded", 'hidden="1" outlineLevel="1"')}${row("Total", "", '<c r="C4"><f>C3</f><v>0</v></c>')}`;
    const book = '<calcPr fullCalcOnLoad="1"/><sheet name="Old" state="veryHidden" r:id="sheet"/>';
    const reading = await xlsx(sheet, { book });
    expect(linesOf(reading)).toEqual(["[]", "Item|Cost", "Folded|2", "Total|"]);
    expect(reading.unreadParts).toEqual([
      "hidden sheets (Old)",
      expect.stringMatching(/^formulas with no saved result.*!C4\)$/),
      "hidden columns",
      "hidden rows",
    ]);
    expect(linesOf(await xlsx(`${sheet}<filterColumn/>`))).toEqual([
      "[]",
      "Item|Cost",
      "Hid|2",
      "Folded|2",
      "Total|0",
    ]);
  });
});

test("a file that earlier readers indexed is read again, and each index names what it left out", async () => {
  const { reflexion, path } = project({
    "d/a.docx": await document(
      paragraph(run("The rate is ") + run("5", "<w:strike/>") + run("7%")),
    ),
  });
  const store = await openStore(path("store"));
  const documents = store.documentsOf();
  await indexDocuments(store, path("d"), { embedder: "none" });
  const [file] = await documents.files();
  const [stamp, digest] = [file.stamp, file.digest].map((text) => text.replace(/^\d+/, "3"));
  const old = { page: 1, title: "", text: "The rate is 57%", searched: "the rate is 57%" };
  await documents.save({ ...file, stamp, digest, metadata: {} }, [old]);
  const unreadParts = [{ file: expect.stringContaining("a.docx"), parts: ["struck-out text"] }];
  expect(await indexDocuments(store, path("d"))).toMatchObject({ indexed: 1, unreadParts });
  expect(await indexDocuments(store, path("d"))).toMatchObject({ unchanged: 1, unreadParts });
  await store.close();

  const { json, stderr } = await reflexion([
    "search",
    "rate",
    "--docs",
    "d",
    "--store",
    "store",
    "--json",
  ]);
  expect(json().map(({ text, metadata }) => [text, metadata])).toEqual([
    ["The rate is 7%", { title: "a" }],
  ]);
  expect(stderr).toContain("d/a.docx was read without: struck-out text.");
});
