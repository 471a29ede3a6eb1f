import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import JSZip from "jszip";
import { beforeEach, expect, test, vi } from "vitest";
import { CSV_START, csvLine } from "../../src/system/csv-line.js";
import { readText } from "../../src/system/files.js";
import { readRows, streamRows } from "../../src/system/rows.js";
import { project } from "../support/cli.js";
import { chatServer, promptOf } from "../support/server.js";

const WESTERN = "Café “quoted” €5\nsecond line\n";
const CHINESE = "请总结这份报告的主要内容。\n";
const JAPANESE = "この報告書を要約してください。\n";
const ASCII = "A line of plain text.\n".repeat(100_000);

const fileOf = (content, name = "a.txt") => project({ [name]: content }).path(name);
const fieldsOf = async (content, name = "a.csv") =>
  (await readRows(fileOf(content, name))).map(({ fields }) => fields);

const emitWarning = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
beforeEach(() => void emitWarning.mockClear());

test.each([
  ["UTF-8", "utf8", false],
  ["UTF-8 with a mark", "utf8", true],
  ["UTF-16", "utf16le", true],
  ["big-endian UTF-16", "utf16be", true],
])("%s reads with no notice", async (_name, encoding, addBOM) => {
  const digits = "id,task\n1,12345+67890\n2,4567*8901\n";
  const emoji = `a${"😀 smile\n".repeat(20_000)}`;
  for (const text of [WESTERN, "BMW sales\n", digits, emoji, `task\n${CHINESE}`, ASCII + WESTERN]) {
    for (const eol of ["\n", "\r\n", "\r"]) {
      const bytes = iconv.encode(text.replaceAll("\n", eol), encoding, { addBOM });
      expect((await readText(fileOf(bytes))) === text, text.slice(0, 20)).toBe(true);
    }
  }
  expect(emitWarning).not.toHaveBeenCalled();
});

test.each([
  ["Windows-1252", "Café"],
  ["Windows-1252", "BMW Größe ändern\n"],
  ["Windows-1252", WESTERN],
  ["GB18030", "你好，世界"],
  ["GB18030", CHINESE],
  ["CP932", "英語に翻訳して"],
  ["CP932", JAPANESE],
])("%s %j is guessed, with one notice", async (encoding, sample) => {
  const late = encoding === "Windows-1252" ? [ASCII + sample] : [];
  for (const text of [sample, sample.repeat(20_000), ...late]) {
    const path = fileOf(iconv.encode(text, encoding));
    expect((await readText(path)) === text).toBe(true);
    expect(emitWarning.mock.calls).toEqual([
      [
        `${path} was read as ${encoding}. If that is wrong, give --encoding.`,
        "ReflexionEncodingWarning",
      ],
    ]);
    emitWarning.mockClear();
  }
});

test.each([
  ["a picture", Buffer.from([0x89, 0x50, 0, 0, 0, 1]), /a.txt is not a text file/],
  ["a stray NUL", "id,task\n1,Résumé\0\n2,Größe ändern\n", /a.txt is not a text file/],
  ["a PDF", "%PDF-1.7\n", /a.txt is not a text file/],
  ["half a gzip file", gzipSync(ASCII).subarray(0, 500), /damaged gzip file/],
])("%s is refused", async (_name, bytes, message) => {
  await expect(readText(fileOf(bytes))).rejects.toThrow(message);
});

test.skipIf(process.platform === "win32")("endless input is refused at the limit", async () => {
  await expect(readText("/dev/zero", 2 ** 20)).rejects.toThrow(/limit of 1 MB/);
});

test("the command shows one line for a file, though it reads it twice", async () => {
  const { reflexion } = project({ "t.csv": iconv.encode(`id,task\n1,${JAPANESE}`, "cp932") });
  const server = await chatServer({ actor: ["x"] });
  const { stderr } = await reflexion([
    "batch",
    "t.csv",
    server.flags,
    "--check",
    "true",
    "--quiet",
  ]);
  expect(stderr).toBe("! t.csv was read as CP932. If that is wrong, give --encoding.\n");
  expect(promptOf(server.requests[0])).toContain(JAPANESE.trim());
});

test.each([
  ["semicolons in one column", "task\na;b;c\nd;e;f\n", [{ task: "a;b;c" }, { task: "d;e;f" }]],
  ["commas in a quoted title", 'a;b;"x,y,z,w"\n1;2;3\n', [{ a: "1", b: "2", "x,y,z,w": "3" }]],
  [
    "stray quotes",
    'task\n"Hi" she said\na 5" nail\n"c"\n',
    [{ task: '"Hi" she said' }, { task: 'a 5" nail' }, { task: "c" }],
  ],
])("CSV with %s reads", async (_name, csv, rows) => {
  expect(await fieldsOf(csv)).toEqual(rows);
});

test("CSV gives back its cells, and the line on which each row starts", async () => {
  const cell = fc
    .array(fc.constantFrom("a", "é", "語", ",", ";", "\t", "|", '"', "\n", " "), { maxLength: 6 })
    .map((parts) => `x${parts.join("")}`);
  const table = fc.record({
    width: fc.integer({ min: 1, max: 3 }),
    rows: fc.array(fc.tuple(fc.tuple(cell, cell, cell), fc.boolean()), { minLength: 1 }),
    separator: fc.constantFrom(",", ";", "\t", "|"),
    stated: fc.boolean(),
    eol: fc.constantFrom("\n", "\r\n", "\r"),
  });
  await fc.assert(
    fc.asyncProperty(table, async ({ width, rows, separator, stated, eol }) => {
      const titles = ["task", "id", "check"].slice(0, width);
      const special = new RegExp(`["\n${width > 1 || stated ? separator : ","}]`);
      const quoted = (text) => (special.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
      let csv = `${stated ? `sep=${separator}\n` : ""}${titles.join(separator)}\n`;
      const expected = rows.map(([cells, afterBlank]) => {
        if (afterBlank) csv += "\n";
        const where = expect.stringMatching(`, line ${csv.split("\n").length}$`);
        csv += `${cells.slice(0, width).map(quoted).join(separator)}\n`;
        return { where, fields: Object.fromEntries(titles.map((title, n) => [title, cells[n]])) };
      });
      expect(await readRows(fileOf(csv.replaceAll("\n", eol), "a.csv"))).toEqual(expected);
    }),
    { seed: 7, numRuns: 100 },
  );
});

const notices = () => emitWarning.mock.calls.map(([message]) => message).join("\n");

test.each(["utf16le", "utf16be"])("%s with no mark is guessed, with a notice", async (encoding) => {
  expect(await readText(fileOf(iconv.encode(WESTERN, encoding)))).toBe(WESTERN);
  expect(notices()).toMatch(/was read as utf-16/i);
});

test.each([
  ["windows-1251", "Где моя карта?\n"],
  ["gb18030", ASCII + CHINESE],
  ["utf-16be", "1,12345+67890\n"],
])("the chosen encoding %s is used, but not on Unicode", async (encoding, text) => {
  const read = (bytes) => readText(fileOf(bytes), undefined, encoding);
  expect((await read(iconv.encode(text, encoding))) === text).toBe(true);
  const long = CHINESE.repeat(5000);
  for (const bytes of [long, `\ufeff${long}`, Buffer.from(`\ufeff${long}`, "utf16le")])
    expect((await read(bytes)) === long).toBe(true);
  expect(notices()).toBe("");
});

test("an unknown encoding is refused by name", async () => {
  await expect(readRows(fileOf("a\n1"), { encoding: "klingon" })).rejects.toThrow(/klingon/);
});

test("--encoding and its variable reach the files that a command reads", async () => {
  const { reflexion } = project({ "t.csv": iconv.encode("task\nГде карта?", "cp1251") });
  const server = await chatServer({ actor: ["x"] });
  const batch = ["batch", "t.csv", server.flags, "--check", "true", "--quiet"];
  expect(await reflexion([...batch, "--encoding", "cp1251"])).toMatchObject({ stderr: "" });
  expect(promptOf(server.requests[0])).toContain("Где карта?");
  const { code, stderr } = await reflexion(batch, { env: { REFLEXION_ENCODING: "klingon" } });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/REFLEXION_ENCODING.*klingon/)]);
});

const TABLES = [
  ["text\nHello, you\nBye, all\n", [{ text: "Hello, you" }, { text: "Bye, all" }]],
  ["Comment\nHello, you\nFine\n", [{ Comment: "Hello, you" }, { Comment: "Fine" }]],
  ["text,label\nHi,a;b;c\n", [{ text: "Hi", label: "a;b;c" }]],
  [
    "Body,Tags\nHi,a;b;c\nHo,d;e;f\n",
    [
      { Body: "Hi", Tags: "a;b;c" },
      { Body: "Ho", Tags: "d;e;f" },
    ],
  ],
  ["Betreff;Größe\n\nHi, du;1,5\n", [{ Betreff: "Hi, du", Größe: "1,5" }]],
  ["件名\t分類\nあ\tい\n", [{ 件名: "あ", 分類: "い" }]],
  ['id, task\n1, "a, b"\n', [{ id: "1", task: "a, b" }]],
];
test.each(TABLES)("%j reads with any name, and under a title", async (csv, rows) => {
  for (const name of ["a.csv", "input"])
    for (const title of ["", "Tickets for March\n\n", "Tickets, March\n\n", "# From: a desk\n"]) {
      emitWarning.mockClear();
      expect(await fieldsOf(title + csv, name), title).toEqual(rows);
      expect(notices()).toMatch(title ? /line 1 was passed over/ : /^$/);
    }
});

test.each([
  ["Tickets;\nBody;Sum\na;1\n", /line 1 was passed over/],
  ["Tickets\nBody;Sum\na;1\n", /line 1 was passed over/],
  ["Body,,Sum\na,,1\nTotal,,1\n", /line 3 was passed over/],
  ["Body,Sum\n,$\na,1\n", /line 2 was passed over/],
  [",Body,Sum\n0,a,1\n", /line 2 has a cell in a column with no name/],
])("what %j has beside its rows is named", async (csv, notice) => {
  expect(await fieldsOf(csv)).toEqual([{ Body: "a", Sum: "1" }]);
  expect(notices()).toMatch(notice);
});

test("CSV that is written runs no formula, and reads back", async () => {
  const formulas = [
    "=1+1",
    " =A1",
    "+1",
    "-2+3",
    "@a",
    "\t=1",
    "＝1",
    "=cmd|' /C x'!A0",
    "='A b'!A1",
  ];
  for (const text of formulas) expect(csvLine([text])).toMatch(/^"?'/);
  expect(csvLine([-5, "-1.5", true, null, { a: 1 }])).toBe('-5,-1.5,true,,"{""a"":1}"\n');
  const rows = [...formulas, "'=1", "- a\n- b", "'+' adds", 'é;"b",\tc', "-5"].map((text) => ({
    text,
    n: "-1",
  }));
  const csv = [["text", "n"], ...rows.map(Object.values)].map(csvLine).join("");
  expect(await fieldsOf(CSV_START + csv)).toEqual(rows);
});

const words = (...cells) =>
  cells.map((cell) => `<c t="inlineStr"><is><t>${cell}</t></is></c>`).join("");
const sheetOf = (...rows) => rows.map((row) => `<row>${row}</row>`).join("");
function workbook(sheets) {
  const zip = new JSZip();
  const each = (write) => Object.keys(sheets).map(write).join("");
  for (const [name, rows] of Object.entries(sheets))
    zip.file(`xl/${name}.xml`, Buffer.from(`<w>${rows}</w>`));
  return zip
    .file(
      "xl/workbook.xml",
      each(
        (name) =>
          `<sheet name="${name}" r:id="${name}" state="${name === "Old" ? "hidden" : ""}"/>`,
      ),
    )
    .file(
      "xl/_rels/workbook.xml.rels",
      each((name) => `<Relationship Id="${name}" Target="${name}.xml"/>`),
    )
    .file(
      "xl/styles.xml",
      `<numFmt numFmtId="164" formatCode="00000"/><cellXfs>${[0, 15, 22, 20, 9, 164].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs>`,
    )
    .generateAsync({ type: "nodebuffer" });
}

test.each([
  ['<c s="1"><v>45352</v></c>', "2024-03-01"],
  ['<c s="2"><v>45352.5</v></c>', "2024-03-01T12:00:00"],
  ['<c s="3"><v>0.75</v></c>', "18:00:00"],
  ['<c s="4"><v>0.04567</v></c>', "0.04567"],
  ['<c s="5"><v>123</v></c>', "00123"],
  ["<c><v>4.3499999999999996</v></c>", "4.35"],
  ["<c><v>-12.25</v></c>", "-12.25"],
  ["<c><v>12.50</v></c>", "12.5"],
  ["<c><v>1.000000000000001</v></c>", "1"],
  ["<c><v>1.5E-7</v></c>", "0.00000015"],
  ['<c t="b"><v>0</v></c>', "FALSE"],
  ["<c><f>1+1</f><v>2</v></c>", "2"],
  ['<c t="str"><f>""</f><v></v></c>', ""],
  [words("007"), "007"],
  [words("a_x000D_\nb"), "a\nb"],
])("the XLSX cell %s reads as %j", async (cell, value) => {
  const bytes = await workbook({ A: sheetOf(words("id", "value"), words("a") + cell) });
  expect(await fieldsOf(bytes, "input")).toEqual([{ id: "a", value }]);
});

test("a long sheet is read as it unpacks, with no letter cut in two", async () => {
  const texts = Array.from({ length: 3000 }, (_, at) => `${at} &amp; ${"日本語😀".repeat(9)}`);
  const rows = sheetOf(words("task"), ...texts.map((text) => words(text)));
  const bytes = await workbook({ A: `${rows}<row><c r="ZZZZ1"/></row>` });
  const read = [];
  const reading = async () => {
    for await (const { fields } of streamRows(fileOf(bytes, "a.xlsx"))) read.push(fields.task);
  };
  await expect(reading()).rejects.toThrow(/a.xlsx cannot be read: .* beyond Excel's last column/);
  expect(read).toEqual(texts.map((text) => text.replace("&amp;", "&")));
});

test("the first visible table of a workbook is read, and the other sheets are named", async () => {
  const bytes = await workbook({
    Cover: sheetOf(words("Made by us"), words("In March")),
    Old: sheetOf(words("Body", "Kind"), words("x", "y")),
    New: sheetOf(words("Tickets"), words("Body", "Kind"), words("a", "b")),
  });
  expect(await readRows(fileOf(bytes, "a.xlsx"))).toEqual([
    { fields: { Body: "a", Kind: "b" }, where: expect.stringMatching(/a.xlsx, row 3$/) },
  ]);
  expect(notices()).toContain('"New" was read, and not "Cover", "Old"');
});

test.each([
  [
    "an old workbook",
    () => Buffer.from("d0cf11e0a1b11ae1", "hex"),
    /old format. Save it as a plain XLSX/,
  ],
  [
    "an ODS file",
    () => new JSZip().file("content.xml", "").generateAsync({ type: "nodebuffer" }),
    /Save it as XLSX or as CSV/,
  ],
  [
    "a formula with no result",
    () => workbook({ A: sheetOf(words("id"), '<c r="A2"><f>1+1</f></c>') }),
    /no saved result, in A2/,
  ],
])("%s is refused with a remedy", async (_name, make, message) => {
  await expect(fieldsOf(await make(), "input")).rejects.toThrow(message);
});
