import { fileURLToPath } from "node:url";
import { extractText, getDocumentProxy } from "unpdf";

/** Without its character maps, pdf.js reads nothing from most Chinese, Japanese and Korean fonts. */
export const PDF_OPTIONS = {
  verbosity: 0,
  cMapUrl: `${fileURLToPath(new URL("../../dist/cmaps", import.meta.url))}/`,
  cMapPacked: true,
};

/** A PDF's text, page by page. Throws the reason and the remedy if it has none. */
export async function pdfText(bytes: Uint8Array): Promise<string> {
  // A copy, as the reader takes over the buffer that it is given.
  const document = await getDocumentProxy(new Uint8Array(bytes), PDF_OPTIONS);
  const { text: pages } = await extractText(document).finally(() => document.loadingTask.destroy());
  if (pages.some((page) => page.trim()))
    return pages.map((page, index) => `[Page ${index + 1}]\n${page}`).join("\n\n");
  throw new Error("it has none, as with a scan. Use a model that takes PDFs.");
}
