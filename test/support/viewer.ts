import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { useBrowser } from "./browser.js";
import { project } from "./cli.js";

/** Gives the way to open `reflexion view` on a store, by default a new one. `sees` also fails on live markup. */
export function useViewer() {
  const newPage = useBrowser();
  return async (pageOptions, location) => {
    const { reflexion, path } = project({}, location && { REFLEXION_STORE: location });
    const { child } = reflexion(["view", "--port", "0"]);
    onTestFinished(() => void child.kill());
    const url = `${(await once(child.stdout, "data"))[0]}`.trim();
    const page = await newPage(url, pageOptions);
    const sees = async (text) => {
      await page.getByText(text).first().waitFor();
      const state = await page.evaluate(() => [
        window.owned,
        document.querySelectorAll("main img, main script, a:not([href^='#/'])").length,
        document.documentElement.scrollWidth <= innerWidth,
      ]);
      expect(state).toEqual([undefined, 0, true]);
    };
    const click = (role, name) => page.getByRole(role, { name }).first().click();
    return { page, url, sees, click, reflexion, path, store: location ?? path(".reflexion") };
  };
}
