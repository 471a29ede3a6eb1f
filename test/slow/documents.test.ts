import { rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../src/index.js";
import { indexDocuments, modelReranker, search } from "../../src/research/index.js";
import { scriptedModel } from "../../src/testing/index.js";
import { folderWith, project } from "../support/cli.js";
import { docx, filing, pdf } from "../support/documents.js";
import { chatServer, HANG } from "../support/server.js";

async function indexed(files, options = {}) {
  const folder = folderWith(files);
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const again = (more) => indexDocuments(store, folder, { embedder: "none", ...options, ...more });
  const find = (query, settings) => search(store, query, settings);
  const names = async (query, settings) =>
    (await find(query, settings)).map(({ file }) => file.slice(folder.length + 1));
  return { folder, again, find, names, report: await again() };
}

test("a file that is not Unicode is indexed with a notice that names it", async () => {
  const onNotice = vi.fn();
  const menu = Buffer.from("The caf\xe9 sells pears.", "latin1");
  const { find } = await indexed({ "menu.txt": menu, "b.txt": "Crème" }, { onNotice });
  expect(await find("pears")).toMatchObject([{ text: "The café sells pears." }]);
  expect(onNotice.mock.calls).toEqual([
    [expect.stringMatching(/menu.txt: it was read as Windows-1252/)],
  ]);
});

test("a chosen encoding reads a file again that was guessed wrongly", async () => {
  const { find, again } = await indexed(
    { "a.txt": Buffer.from("pears \xe4\xe0", "latin1") },
    { onNotice() {} },
  );
  await again({ encoding: "windows-1251" });
  expect(await find("pears")).toMatchObject([{ text: "pears да" }]);
});

describe("tables keep their rows, columns, title and units", () => {
  test("in a PDF with an empty password, whose metadata comes from its cover", async () => {
    const { find } = await indexed({ "scan0042.pdf": filing("Acme", "143,313", "") });
    const [best] = await find("What was Acme's revenue in Q1 2024?");
    expect(best).toMatchObject({
      page: 2,
      metadata: {
        company: "Acme",
        form: "10-Q",
        year: "2024",
        quarter: "Q1",
        periodEnd: "2024-03-31",
      },
    });
    expect(best.text).toBe(`CONSOLIDATED STATEMENTS OF OPERATIONS
(in millions)
|  | Three Months Ended March 31, 2023 | Three Months Ended March 31, 2024 |
| --- | --- | --- |
| Total net sales | $127,358 | 143,313 |
| Restructuring |  | (1,234) |
| Net income | 3,172 | 10,431 |`);
  });

  test.each([
    [
      "a.md",
      () =>
        Buffer.from(
          "\ufeff# Fruit (in thousands)\r\n\r\nKind | Year 1 | Year 2\r\n--|--|--\r\nPears | | $12\r\nFigs | 3 | 4\r\n",
          "utf16le",
        ),
    ],
    [
      "a.html",
      () =>
        "<script>pears()</script><h2>Fruit (in thousands)</h2><table><tr><th rowspan=2>Kind<th colspan=3>Year<tr><th>1<th colspan=2>2<tr><td>Pears<td><td>&#36;<td><b>12</b><tr><td>Figs<td>3<td colspan=2>4</table>",
    ],
    [
      "a.docx",
      () =>
        docx("Fruit (in thousands)", [
          ["Kind", "Year 1", "Year 2"],
          ["Pears", "", "$12"],
          ["Figs", "3", "4"],
        ]),
    ],
  ])("in %s", async (name, make) => {
    const { find } = await indexed({ [name]: await make() });
    expect(await find("pears")).toMatchObject([
      {
        page: 1,
        text: "Fruit (in thousands)\n| Kind | Year 1 | Year 2 |\n| --- | --- | --- |\n| Pears |  | $12 |\n| Figs | 3 | 4 |",
      },
    ]);
  });

  test("in every piece of a long one", async () => {
    const rows = Array.from({ length: 400 }, (_, n) => `| Shop ${n} | ${n},000 |`);
    const { find } = await indexed({
      "a.txt": `Cover\fSales (in millions)\n\n| Shop | 2024 |\n|-|-|\n${rows.join("\n")}`,
    });
    const pieces = await find("shop", { top: 50 });
    expect(pieces.length).toBeGreaterThan(2);
    for (const piece of pieces)
      expect(piece).toMatchObject({
        page: 2,
        text: expect.stringMatching(/^Sales \(in millions\)\n\| Shop \| 2024 \|/),
      });
    expect(pieces.flatMap(({ text }) => text.split("\n").slice(3)).sort()).toEqual(rows.sort());
  });
});

describe("index", () => {
  test("names each file that it cannot read, and goes on", async () => {
    const files = {
      "corrupt.pdf": "%PDF-1.4 and no more",
      "fake.docx": "text",
      "good.txt": "Fine",
      "locked.pdf": filing("Acme", "1", "secret"),
      "scanned.pdf": pdf([[], []]),
      "other.xyz": "Skipped",
    };
    const { report, again } = await indexed(files);
    expect(report.indexed).toBe(1);
    expect(report.failed.map(({ reason }) => reason)).toEqual(
      [/sound PDF/, /sound DOCX/, /password/, /scanned.*OCR/].map((words) =>
        expect.stringMatching(words),
      ),
    );
    expect((await again()).failed).toEqual(report.failed);
  });

  test("again touches only what changed, and drops what is gone", async () => {
    const { folder, again, names } = await indexed({
      "same.md": "apples",
      "touched.md": "apples",
      "edited.md": "apples",
      "sub/gone.md": "apples",
    });
    utimesSync(join(folder, "touched.md"), 1, 1);
    writeFileSync(join(folder, "edited.md"), "plums!");
    rmSync(join(folder, "sub"), { recursive: true });
    expect(await again()).toMatchObject({ indexed: 1, unchanged: 2, removed: 1 });
    expect([(await names("apples")).sort(), await names("plums")]).toEqual([
      ["same.md", "touched.md"],
      ["edited.md"],
    ]);
  });

  test("that was interrupted goes on, and embeds nothing twice", async () => {
    const { again, names } = await indexed(
      Object.fromEntries(
        Array.from({ length: 100 }, (_, n) => [`${n}.md`, n ? `Note ${n}` : "A kitten"]),
      ),
    );
    const embed = vi.fn(async (texts) =>
      texts.map((text) => (/kitten|cat/.test(text) ? [1, 0] : [0, 1])),
    );
    const embedder = { id: "test", embed };
    const controller = new AbortController();
    const failing = {
      id: "test",
      embed: (texts) =>
        embed.mock.calls.length > 0
          ? Promise.reject(controller.abort() ?? new Error("Stopped"))
          : embed(texts),
    };
    await expect(again({ embedder: failing, signal: controller.signal })).rejects.toThrow(
      "Stopped",
    );
    await again({ embedder });
    expect(embed.mock.calls.flatMap(([texts]) => texts)).toHaveLength(100);
    expect(await names("cat", { embedder, top: 1 })).toEqual(["0.md"]);
  });
});

describe("search", () => {
  const files = {
    "acme 10-k 2022.md": "Sales rose. Sales, sales.",
    "acme 10-k 2023.md": "Sales fell.",
    "BIGCO_2023_10K.md": "Sales were flat, and a recall followed.",
  };

  test("infers filters, relaxes those that find nothing, and obeys explicit ones", async () => {
    const { names } = await indexed(files);
    expect(await names("Acme's revenue in FY2023")).toEqual(["acme 10-k 2023.md"]);
    expect((await names("Compare Big Co and Acme sales, 2023")).sort()).toEqual([
      "BIGCO_2023_10K.md",
      "acme 10-k 2023.md",
    ]);
    expect(await names("Acme sales in 1999")).toHaveLength(2);
    expect(await names("Acme recall")).toEqual(["BIGCO_2023_10K.md"]);
    expect(await names("sales", { filter: { company: "bigco" } })).toEqual(["BIGCO_2023_10K.md"]);
    expect(await names("sales", { filter: { year: "1999" } })).toEqual([]);
  });

  test("filters by front matter, follows names, and takes any query", async () => {
    const { names } = await indexed({
      "a.md": "---\nteam: Ops\n---\n# Rota\nThe rota is kept by Ada Byron.",
      "b.md": "# Ada Byron\nBorn in London.",
      "c.md": "金额以分为单位",
    });
    expect(await names("rota london", { filter: { team: "ops" } })).toEqual(["a.md"]);
    expect(await names("Where was the keeper of the rota born?", { top: 2 })).toEqual([
      "a.md",
      "b.md",
    ]);
    expect(await names("单位")).toEqual(["c.md"]);
    for (const query of ["what's \"NEAR(x* OR", "the", "\0 -:^"])
      expect(await names(query)).toEqual([]);
  });

  test("passes over a copy for something new, and can be re-ranked by a model", async () => {
    const { names } = await indexed({
      "a.md": "red apples pie",
      "b.md": "red apples pie",
      "c.md": "red apples are picked in autumn",
    });
    expect(await names("red apples", { top: 2 })).toContain("c.md");
    const [, , third] = await names("red apples");
    expect(
      await names("red apples", {
        top: 1,
        rerank: modelReranker(scriptedModel(['{"passages": [3]}'])),
      }),
    ).toEqual([third]);
  });
});

test("the commands index, search, research, and resume with no search or call repeated", async () => {
  const server = await chatServer({
    critic: ["yes"],
    actor: (prompt, index) => {
      if (index === 1 && running.child.kill("SIGKILL")) return HANG;
      const n = /\[(\d)\]:\n"""\n.*page 2/.exec(prompt)?.[1];
      return n ? `Sales were $143.3 billion [${n}].` : "- [Acme net sales]";
    },
  });
  const { reflexion, path } = project(
    { "docs/acme.pdf": filing("Acme", "143,313"), "docs/bad.pdf": "" },
    { REFLEXION_EMBEDDER: "none" },
  );
  expect(await reflexion(["search", "sales"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("reflexion index"),
  });
  expect(await reflexion(["index", "docs"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("docs/bad.pdf was left out"),
  });
  expect((await reflexion(["search", "revenue", "--top", "1", "--json"])).json()).toMatchObject([
    { file: "docs/acme.pdf", page: 2, score: expect.any(Number) },
  ]);

  const running = reflexion([
    "research",
    "Acme's revenue?",
    "--docs",
    "docs",
    "--run-id",
    "r",
    server.flags,
  ]);
  await running;
  writeFileSync(path("docs/acme.pdf"), filing("Acme", "1"));
  await reflexion(["index", "docs"]);
  expect(await reflexion(["resume", "r"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /143.3 billion \[1\]\.\n[\s\S]*## References\n\n- \[1\] docs\/acme.pdf, page 2/,
    ),
  });
  expect((await reflexion(["runs", "show", "r", "--prompts"])).stdout).toMatch(
    /Search[\s\S]*Acme net sales[\s\S]*143,313/,
  );
});
