import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { useBrowser } from "./browser.js";
import { project } from "./cli.js";

/** Gives the way to open `reflexion view` on a store, by default a new one. `sees` also fails on live markup. */
export function useViewer() {
  const newPage = useBrowser();
  return async (pageOptions, location, files = {}) => {
    const { reflexion, path } = project(files, location && { REFLEXION_STORE: location });
    const serve = async (port = "0") => {
      const started = reflexion(["view", "--port", port]);
      onTestFinished(() => void started.child.kill());
      return { started, url: `${(await once(started.child.stdout, "data"))[0]}`.trim() };
    };
    const { started, url } = await serve();
    const page = await newPage(new URL(url).origin, pageOptions);
    const sees = async (text) => {
      await page.getByText(text).first().waitFor();
      const state = await page.evaluate(() => [
        window.owned,
        document.querySelectorAll(":is(main img, main script, a:not([href^='#/'])):not(.files *)")
          .length,
        document.documentElement.scrollWidth <= innerWidth,
      ]);
      expect(state).toEqual([undefined, 0, true]);
    };
    const click = (role, name) => page.getByRole(role, { name }).first().click();
    const another = () => newPage(new URL(url).origin, pageOptions);
    return {
      page,
      another,
      serve,
      started,
      url,
      sees,
      click,
      reflexion,
      path,
      store: location ?? path(".reflexion"),
    };
  };
}
