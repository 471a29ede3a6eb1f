import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { required } from "./real-models.js";

/** Starts Chromium for a file's tests. A page fails its test on any console error, or request outside `url`. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: required("CHROMIUM"),
      args: ["--disable-gpu", "--disable-quic"],
    });
  });
  afterAll(() => browser.close());
  return async (url, options) => {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(15_000);
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "request",
      (sent) =>
        sent.url().startsWith(url) ||
        /^(file|data|chrome|chrome-extension):/.test(sent.url()) ||
        faults.push(sent.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return page;
  };
}
