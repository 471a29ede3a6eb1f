import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { pdf } from "../support/documents.js";

/** A PDF of one page that is only a picture of these words. */
function scanOf(words) {
  const picture = execFileSync("pdftoppm", ["-jpeg", "-r", "200", "-"], {
    input: pdf([[[50, 80, words]]]),
  });
  const draw = "612 0 0 792 0 0 cm /I Do";
  return Buffer.from(
    `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</XObject<</I 5 0 R>>>>/Contents 4 0 R>>endobj
4 0 obj<</Length ${draw.length}>>stream\n${draw}\nendstream endobj
5 0 obj<</Subtype/Image/Width 1700/Height 2200/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode/Length ${picture.length}>>stream\n${picture.toString("latin1")}\nendstream endobj
trailer<</Root 1 0 R>>\n%%EOF`,
    "latin1",
  );
}

test("a scan is named until OCR is installed, and is then read", async () => {
  const { reflexion } = project({
    "d/scan.pdf": scanOf("The rent is 950 pounds a month."),
    "d/a.txt": "Notes",
  });
  const search = (env) =>
    reflexion(["search", "rent", "--docs", "d", "--embedder", "none"], { env });
  expect((await search({ PATH: "" })).stderr).toMatch(/scan.pdf.*tesseract-ocr/);
  expect((await search()).stdout).toContain("The rent is 950 pounds a month.");
});
