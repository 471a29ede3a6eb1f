// JavaScript's own engine can take years over `^(\w+\s?)*$`, and nothing interrupts it. This one
// tries no choice twice at one place. Linear-time libraries lack lookaheads and backreferences.
import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import { usageError } from "../../core/errors.js";

/** Only backreferences, and counted repeats that span long stretches, come near these. */
const STEPS = { least: 1_000_000, perCharacter: 50 };

/** Where groups and rounds began, and what groups caught. Empty unless the pattern refers back. */
type Notes = Readonly<Record<string, number | string | undefined>>;
type State = [step: Step, at: number, notes: Notes, from?: State];
/** The ways to go on, the preferred one first. */
type Step = (at: number, notes: Notes) => State[];

const END: Step = () => [];

interface Parsed {
  pattern: string;
  tree: AST.Pattern;
  refersBack: boolean;
  atoms: Map<string, RegExp>;
}

/** Tells whether a pattern, in Unicode mode, matches somewhere in a text. That throws if it takes too long. */
export function matcherOf(pattern: string): (text: string) => boolean {
  const anywhere = `[^]*?(?:${pattern})`;
  const tree = new RegExpParser({ ecmaVersion: 2024 }).parsePattern(anywhere, 0, anywhere.length, {
    unicode: true,
  });
  const parsed: Parsed = { pattern, tree, refersBack: false, atoms: new Map() };
  visitRegExpAST(tree, {
    onBackreferenceEnter: () => {
      parsed.refersBack = true;
    },
  });
  return (text) => matches(parsed, text);
}

function matches({ pattern, tree, refersBack, atoms }: Parsed, text: string): boolean {
  let allowance = STEPS.least + STEPS.perCharacter * text.length;
  const noting = (notes: Notes, more: Notes): Notes => (refersBack ? { ...notes, ...more } : notes);

  /** The places from which a step is known to match, so that a lookaround does not read on again. */
  const matched = new Map<Step, Set<number>>();

  /** `failed` holds the states that are known to lead nowhere. */
  function search(start: State, failed: Map<Step, Set<unknown>>): Notes | undefined {
    const stack = [start];
    for (let state = stack.pop(); state; state = stack.pop()) {
      const [step, at, notes] = state;
      if (step === END || matched.get(step)?.has(at)) {
        for (let past = state[3]; past && !refersBack; past = past[3])
          matched.set(past[0], (matched.get(past[0]) ?? new Set<number>()).add(past[1]));
        failed.clear();
        return notes;
      }
      const key = refersBack ? `${at}${JSON.stringify(notes)}` : at;
      allowance -= typeof key === "string" ? 1 + key.length / 20 : 1;
      if (allowance < 0)
        throw usageError(
          `The schema's pattern ${pattern} takes too long on a text of ${text.length} characters. Simplify the pattern.`,
        );
      const tried = failed.get(step) ?? new Set();
      if (tried.has(key)) continue;
      failed.set(step, tried.add(key));
      for (const [next, to, noted] of step(at, notes).reverse())
        stack.push([next, to, noted, state]);
    }
    return undefined;
  }

  function anyOf(
    { alternatives }: Pick<AST.Group, "alternatives">,
    next: Step,
    back: boolean,
  ): Step {
    const starts = alternatives.map(({ elements }) =>
      (back ? elements : elements.toReversed()).reduce(
        (then, node) => stepOf(node, then, back),
        next,
      ),
    );
    return (at, notes) => starts.map((start) => [start, at, notes]);
  }

  /** Each round is built when it is reached, as a count may be huge. */
  function repeat(node: AST.Quantifier, count: number, next: Step, back: boolean): Step {
    if (count === node.max) return next;
    const isOptional = count >= node.min;
    const began = `round ${node.end}`;
    let round: Step | undefined;
    const fresh: Record<string, undefined> = {};
    if (refersBack)
      visitRegExpAST(node, {
        onCapturingGroupEnter: ({ start }) => {
          fresh[start] = undefined;
        },
      });
    const step: Step = (at, notes) => {
      if (!round) {
        const after =
          isOptional && node.max === Infinity ? step : repeat(node, count + 1, next, back);
        // An optional round must not be empty.
        const close: Step = (end, own) =>
          isOptional && own[began] === end
            ? []
            : [[after, end, noting(own, { [began]: undefined })]];
        round = stepOf(node.element, refersBack ? close : after, back);
      }
      const again: State = [round, at, noting(notes, { ...fresh, [began]: at })];
      if (!isOptional) return [again];
      return node.greedy ? [again, [next, at, notes]] : [[next, at, notes], again];
    };
    return step;
  }

  /** Matches `node` and goes on to `next`. Within a lookbehind, the text is read `back`. */
  function stepOf(node: AST.Element, next: Step, back: boolean): Step {
    if (node.type === "Quantifier") return repeat(node, 0, next, back);
    if (node.type === "Group") return anyOf(node, next, back);
    if (node.type === "CapturingGroup") {
      const began = `group ${node.start}`;
      const close: Step = (at, notes) => {
        const caught = text.substring(notes[began] as number, at);
        return [[next, at, { ...notes, [began]: undefined, [node.start]: caught }]];
      };
      const inner = anyOf(node, refersBack ? close : next, back);
      return (at, notes) => [[inner, at, noting(notes, { [began]: at })]];
    }
    if (node.type === "Backreference")
      return (at, notes) => {
        const caught = [node.resolved]
          .flat()
          .map(({ start }) => notes[start])
          .join("");
        const isThere = back ? text.endsWith(caught, at) : text.startsWith(caught, at);
        return isThere ? [[next, at + (back ? -caught.length : caught.length), notes]] : [];
      };
    if ("alternatives" in node) {
      const [inner, failed] = [anyOf(node, END, node.kind === "lookbehind"), new Map()];
      return (at, notes) => {
        const found = search([inner, at, notes], failed);
        return node.negate === !found ? [[next, at, found ?? notes]] : [];
      };
    }
    // One character or one boundary, which the built-in engine tests in constant time.
    const source = back ? `(?<=(${node.raw}))` : `(${node.raw})`;
    const atom = atoms.get(source) ?? new RegExp(source, "uy");
    atoms.set(source, atom);
    return (at, notes) => {
      atom.lastIndex = at;
      const length = atom.exec(text)?.[1]?.length;
      return length === undefined ? [] : [[next, at + (back ? -length : length), notes]];
    };
  }

  return search([anyOf(tree, END, false), 0, {}], new Map()) !== undefined;
}
