// Follows the assertions of prepared tests, so that each is counted and a failure can give its values.
const { AssertionError } = require("node:assert");
const { inspect } = require("node:util");

/** The lines that `new Function` puts before a body. */
const HEADER_LINES = 2;

/** @typedef {{ text: string, lines: [number, number], sides: unknown[], mayThrow: boolean }} Site */

/** @type {(value: unknown) => string} */
const show = (value) =>
  inspect(value, {
    depth: 4,
    breakLength: Infinity,
    compact: true,
    maxStringLength: 300,
    maxArrayLength: 40,
  }).slice(0, 400);

/** @type {(error: any, file: string) => number[]} */
const linesOf = (error, file) =>
  Array.from(
    `${error?.stack}`.matchAll(new RegExp(`\\b${file}\\.js:(\\d+)`, "g")),
    ([, line]) => Number(line) - HEADER_LINES,
  );

class Assertions {
  count = 0;
  /** Those that were begun and have not returned, which is to say that they threw. @type {Set<Site>} */
  open = new Set();
  /** @type {Site | undefined} */
  latest;

  /** @param {string} solution */
  constructor(solution) {
    this.solution = solution;
  }

  /** @type {(site: Omit<Site, "sides">) => (result: unknown) => unknown} */
  begin(place) {
    const site = { ...place, sides: [] };
    this.count++;
    this.open.add(site);
    this.latest = site;
    return (result) => {
      this.open.delete(site);
      return result;
    };
  }

  /** One side of a comparison; the second comes with the operator. @type {(value: unknown, operator?: string) => unknown} */
  side(value, operator) {
    if (this.latest)
      this.latest.sides = operator ? [this.latest.sides[0], value, operator] : [value];
    return value;
  }

  /** The assertion that failed, its values, and the line of the solution that threw. @type {(error: any) => string} */
  explain(error) {
    const lines = linesOf(error, "tests");
    const site = [...this.open].find(({ lines: [first, last] }) =>
      lines.some((line) => line >= first && line <= last),
    );
    if (site) this.open.delete(site);
    const [actual, expected, operator] = /qual|=$/.test(error?.operator)
      ? [error.actual, error.expected, error.operator]
      : (site?.sides ?? []);
    const compared = error instanceof AssertionError && operator && !/^(not|!)/.test(operator);
    const relation = /^[<>]/.test(operator) ? `a value ${operator} ` : "";
    const [thrownAt = 0] = linesOf(error, "solution");
    const source = this.solution.split("\n")[thrownAt - 1]?.trim();
    const what = compared
      ? `expected ${relation}${show(expected)}, got ${show(actual)}`
      : error instanceof Error
        ? `${error.name}: ${error.message}`
        : `It threw ${show(error)}`;
    return `${site ? `${site.text}\n` : ""}  ${what}${source ? `\n  in the solution at: ${source.slice(0, 200)}` : ""}`;
  }
}

module.exports = { Assertions };
