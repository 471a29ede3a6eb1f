import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { decodeText, readBytes } from "./files.js";

const text = "Café “quoted” €5\nsecond line\n";
const utf16 = (value) => Buffer.from(value, "utf16le");

test.each([
  ["a BOM and CRLF", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
  ["CR alone", Buffer.from(text.replaceAll("\n", "\r"))],
  ["UTF-16", utf16(`\ufeff${text}`)],
  ["UTF-16 with no mark", utf16(text)],
  ["big-endian UTF-16", utf16(`\ufeff${text}`).swap16()],
  ["Windows-1252", Buffer.from("Caf\xe9 \x93quoted\x94 \x805\nsecond line\n", "latin1")],
])("a file with %s reads like a clean one", (_name, bytes) => {
  expect(decodeText(bytes, "file")).toBe(text);
});

test("a binary file is refused", () => {
  expect(() => decodeText(Buffer.from([0x89, 0x50, 0, 0, 0, 1]), "a.png")).toThrow(
    /a.png is not a text file/,
  );
});

test("endless input is refused at the limit", async () => {
  const endless = new Readable({ read: () => endless.push(Buffer.alloc(65_536)) });
  await expect(readBytes(endless, "Input", 2 ** 20)).rejects.toThrow(/limit of 1 MB/);
});
