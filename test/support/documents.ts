import { createHash } from "node:crypto";
import JSZip from "jszip";

const md5 = (...parts) => createHash("md5").update(Buffer.concat(parts)).digest();
const PADDING = Buffer.from(
  "28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a",
  "hex",
);

function rc4(key, data) {
  const box = Array.from({ length: 256 }, (_, index) => index);
  const swap = (i, j) => box.splice(i, 1, box.splice(j, 1, box[i])[0]);
  for (let i = 0, j = 0; i < 256; i++) {
    j = (j + box[i] + key[i % key.length]) % 256;
    swap(i, j);
  }
  let j = 0;
  return data.map((byte, index) => {
    const i = (index + 1) % 256;
    j = (j + box[i]) % 256;
    swap(i, j);
    return byte ^ box[(box[i] + box[j]) % 256];
  });
}

/** A real PDF. A page is a list of `[x, y, text]`, from the top left. `password` encrypts it. */
export function pdf(pages, password) {
  const id = Buffer.alloc(16, 1);
  const padded = Buffer.concat([Buffer.from(password ?? ""), PADDING]).subarray(0, 32);
  const owner = rc4(md5(PADDING.toReversed()).subarray(0, 5), padded);
  const key = md5(padded, owner, Buffer.from("fcffffff", "hex"), id).subarray(0, 5);
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...pages.flatMap((runs, index) => {
      const number = 5 + 2 * index;
      const plain = Buffer.from(
        runs
          .map(
            ([x, y, text]) =>
              `BT /F 9 Tf ${x} ${792 - y} Td (${text.replace(/[()]/g, "\\$&")}) Tj ET`,
          )
          .join("\n"),
      );
      const stream =
        password === undefined
          ? plain
          : rc4(md5(key, Buffer.from([number, 0, 0, 0, 0])).subarray(0, 10), plain);
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents ${number} 0 R /Resources << /Font << /F 3 0 R >> >> >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream.toString("latin1")}\nendstream`,
      ];
    }),
  ];
  let text = "%PDF-1.4\n";
  const offsets = objects.map((object, index) => {
    const offset = text.length;
    text += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return `${`${offset}`.padStart(10, "0")} 00000 n \n`;
  });
  const hex = (bytes) => `<${bytes.toString("hex")}>`;
  const encrypt =
    password === undefined
      ? ""
      : `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hex(owner)} /U ${hex(rc4(key, PADDING))} >>`;
  const trailer = `<< /Size ${objects.length + 1} /Root 1 0 R /ID [${hex(id)} ${hex(id)}] ${encrypt} >>`;
  return Buffer.from(
    `${text}xref\n0 ${objects.length + 1}\n0000000000 65535 f \n${offsets.join("")}trailer\n${trailer}\nstartxref\n${text.length}\n%%EOF`,
    "latin1",
  );
}

/** A quarterly report: a cover, and an income statement with an empty cell. */
export function filing(company, sales, password) {
  const row = (y, label, ...cells) => [
    [40, y, label],
    ...cells.flatMap((cell, index) =>
      cell ? [[420 + 100 * index - 5 * cell.length, y, cell]] : [],
    ),
  ];
  const cover = [
    [250, 60, "FORM 10-Q"],
    [40, 90, "For the quarterly period ended March 31, 2024"],
    [250, 120, `${company} Inc.`],
    [200, 135, "(Exact name of registrant as specified in its charter)"],
  ];
  const statement = [
    [200, 60, "CONSOLIDATED STATEMENTS OF OPERATIONS"],
    [270, 75, "(in millions)"],
    [400, 92, "Three Months Ended March 31,"],
    [400, 104, "2023"],
    [500, 104, "2024"],
    [360, 120, "$"],
    ...row(120, "Total net sales", "127,358", sales),
    ...row(134, "Restructuring", "", "(1,234)"),
    ...row(148, "Net income", "3,172", "10,431"),
  ];
  return pdf([cover, statement], password);
}

export function docx(heading, rows) {
  const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const table = rows
    .map((row) => `<w:tr>${row.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr>`)
    .join("");
  const xml = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${paragraph(heading)}<w:tbl>${table}</w:tbl></w:body></w:document>`;
  return new JSZip().file("word/document.xml", xml).generateAsync({ type: "nodebuffer" });
}

export const zipped = (parts) =>
  Object.entries(parts)
    .reduce((zip, [name, xml]) => zip.file(name, xml), new JSZip())
    .generateAsync({ type: "nodebuffer" });
