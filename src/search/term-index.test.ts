import fc from "fast-check";
import { expect, test } from "vitest";
import { piecesOf } from "./pieces.js";
import { Best } from "./ranking.js";
import { TermIndex } from "./term-index.js";

const terms = fc.array(fc.constantFrom("a", "b", "c", "d", "0", 0, 1, -7));

test("a search gives what going through every entry gives, also when it asks only for the best", () => {
  fc.assert(
    fc.property(fc.array(terms, { size: "large" }), terms, (entries, asked) => {
      const [index, query] = [new TermIndex(), [...new Set(asked)]];
      for (const entry of entries) index.add(entry);
      const [found, all, best] = [[], new Best(3), new Best(3)];
      index.search(query, (at, { shared, size, weight }) => {
        found.push([at, shared, size]);
        all.offer(at, weight);
      });
      index.search(query, (at, { weight }) => {
        best.offer(at, weight);
        return best.bar;
      });
      const counted = entries.map((entry, at) => [
        at,
        query.filter((term) => entry.includes(term)).length,
        new Set(entry).size,
      ]);
      expect(found).toEqual(counted.filter(([, shared]) => shared > 0).reverse());
      expect(best.items).toEqual(all.items);
    }),
  );
});

test("texts share the pieces of their stems, turns of phrase and parts of words, and no others", () => {
  const shared = (a, b) => [...new Set(piecesOf(a))].filter((each) => piecesOf(b).includes(each));
  // The stem, its place at the start, and " ca", "car" and "ard".
  expect(shared("Cards", "card")).toHaveLength(5);
  expect(shared("new card", "new card").length - shared("new card", "card new").length).toBe(2);
  expect(shared("abc", "cba")).toEqual([]);

  // Each word of three letters has a stem, a place and a middle of its own, and two ends that others have too.
  const letters = [..."bcdfghjklmnpqrtvwxz"];
  const words = letters.flatMap((a) => letters.flatMap((b) => letters.map((c) => a + b + c)));
  const distinct = new Set(words.flatMap(piecesOf)).size;
  expect(distinct / (3 * words.length + 2 * letters.length ** 2)).toBeCloseTo(1, 3);
});
