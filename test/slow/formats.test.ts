// Documents as people have them: in columns, from Office, and in other languages.
import JSZip from "jszip";
import { expect, test } from "vitest";
import { readDocument } from "../../src/documents/read.js";
import { project } from "../support/cli.js";
import { pdf, zipped } from "../support/documents.js";

const link = (target) => `<Relationships><Relationship Id="r" Target="${target}"/></Relationships>`;
const textOf = async (name, bytes) =>
  (await readDocument(project({ [name]: bytes }).path(name))).pieces
    .map(({ text }) => text)
    .join("\n");

test("columns are read in turn, under a heading that spans them, whatever their order in the file", async () => {
  const left = [
    "The seller must deliver the goods to the",
    "port and is liable for any dam-",
    "age that occurs before they are loaded, and",
  ];
  const right = [
    "the buyer must inspect the goods as soon",
    "as they arrive and is not entitled to any",
    "refund after thirty days have passed.",
  ];
  const runs = left.flatMap((line, n) => [
    [50, 100 + 11 * n, line],
    [250, 100 + 11 * n, right[n]],
  ]);
  const text = await textOf(
    "a.pdf",
    pdf([[[120, 70, "Terms of sale between the seller and the buyer"], ...runs]]),
  );
  expect(text).toContain([...left, ...right].join(" ").replace("- ", ""));
});

test("a Chinese font that the PDF only names is read", async () => {
  const font =
    "/Subtype /Type0 /BaseFont /STSong-Light /Encoding /GBK-EUC-H /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> /FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >> >>]";
  const plain = pdf([[[50, 50, String.raw`\323\252\322\265\312\325\310\353`]]]).toString("latin1");
  const bytes = Buffer.from(plain.replace("/Subtype /Type1 /BaseFont /Helvetica", font), "latin1");
  expect(await textOf("a.pdf", bytes)).toBe("营业收入");
});

test("a DOCX has its clause numbers", async () => {
  const level = (n, format, text) =>
    `<w:lvl w:ilvl="${n}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const clause = (n, text) =>
    `<w:p><w:pPr><w:numPr><w:ilvl w:val="${n}"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const bytes = await zipped({
    "word/numbering.xml": `<w:numbering ${space}><w:abstractNum w:abstractNumId="0">${level(0, "decimal", "%1.")}${level(1, "lowerLetter", "%1(%2)")}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
    "word/document.xml": `<w:document ${space}><w:body>${clause(0, "Price")}${clause(1, "Tax")}${clause(1, "Fees")}${clause(0, "Law")}${clause(1, "Courts")}</w:body></w:document>`,
  });
  expect(await textOf("a.docx", bytes)).toBe("1. Price\n1(a) Tax\n1(b) Fees\n2. Law\n2(a) Courts");
});

test("cells read as Excel shows them, and slides with their titles", async () => {
  const book = await zipped({
    "xl/workbook.xml": '<workbook><sheet name="Loans" r:id="r"/></workbook>',
    "xl/_rels/workbook.xml.rels": link("one.xml"),
    "xl/sharedStrings.xml": "<sst><si><t>Due</t></si><si><t>Rate</t></si></sst>",
    "xl/styles.xml":
      '<s><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs></s>',
    "xl/one.xml":
      '<w><row><c r="B1" t="s"><v>0</v></c><c t="s"><v>1</v></c></row><row><c r="B2" s="1"><v>45352</v></c><c s="2"><v>0.045</v></c></row></w>',
  });
  expect(await textOf("a.xlsx", book)).toBe(
    "Loans\n| Due | Rate |\n| --- | --- |\n| 2024-03-01 | 4.50% |",
  );
  const shape = (role, text) =>
    `<p:sp><p:ph type="${role}"/><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:sp>`;
  const slides = await zipped({
    "ppt/presentation.xml": '<p><p:sldId r:id="r"/></p>',
    "ppt/_rels/presentation.xml.rels": link("one.xml"),
    "ppt/one.xml": `<s>${shape("body", "Hire two")}${shape("title", "Plan")}${shape("sldNum", "1")}</s>`,
  });
  expect(await textOf("a.pptx", slides)).toBe("Plan\nHire two");
});

test("words are found in any form and language, what is not read is named, and verify finds its own passages", async () => {
  const { reflexion } = project({
    "d/ko.txt": "보험 약관은 매년 개정된다",
    "d/el.txt": "Η ασφάλεια ανανεώνεται",
    "d/budget.csv": "Budget\n\nitem;amount\ntravel;4200\n",
    "d/plan.key": "",
  });
  const flags = ["--docs", "d", "--embedder", "none", "--json"];
  for (const [query, file] of [
    ["약관을", "ko"],
    ["ασφάλειας", "el"],
  ]) {
    const { json, stderr } = await reflexion(["search", query, flags]);
    expect([json()[0].file, stderr]).toEqual([
      `d/${file}.txt`,
      expect.stringContaining("plan.key"),
    ]);
  }
  const { code, json } = await reflexion([
    "verify",
    "Travel was 4200. Travel was 4300.",
    "--judge",
    "none",
    flags,
  ]);
  expect([code, json().output.claims.map(({ status }) => status)]).toEqual([
    1,
    ["confirmed", "not-found"],
  ]);
});

test.each([
  ["a.docx", "word/footnotes.xml"],
  ["a.xlsx", "xl/sharedStrings.xml"],
  ["a.pptx", "ppt/presentation.xml"],
])("%s that expands hugely is refused", async (name, part) => {
  const bytes = await new JSZip().file(part, Buffer.alloc(33 * 2 ** 20, " ")).generateAsync({
    type: "nodebuffer",
    compression: "DEFLATE",
    compressionOptions: { level: 1 },
  });
  await expect(textOf(name, bytes)).rejects.toThrow("expands to more than 32 MB");
});

test("tags may be nested deep, but not without end", async () => {
  expect(await textOf("a.html", `${"<div>".repeat(990)}Deep text.`)).toContain("Deep text.");
  const deep = "<div>".repeat(500_000);
  await expect(textOf("a.html", deep)).rejects.toThrow("nested more than 1000 levels");
  const docx = await zipped({ "word/document.xml": deep });
  await expect(textOf("a.docx", docx)).rejects.toThrow("nested more than 1000 levels");
});
