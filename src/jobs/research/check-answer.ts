// Checks an answer's claims by code, each in the light of the figures that the others establish.
import { type ClaimCheck, checkClaim, type Reading, type ReadSource } from "./check-claim.js";
import { type Claim, withoutCitations } from "./claims.js";
import type { Source } from "./evidence.js";
import { factsIn } from "./facts.js";
import { declaredScales, figuresIn, hasDecimalComma } from "./figures.js";

/** The time to check a sentence grows faster than its length. */
const MAX_CLAIM_CHARS = 3000;
/** How far from a claim the figures that it rests on may stand. */
const NEAR_CLAIMS = 40;
/** How many claims after a formula its result may come. */
const RESULT_CLAIMS = 2;

const TOO_LONG: ClaimCheck = {
  faults: [
    { words: `A sentence of over ${MAX_CLAIM_CHARS} characters is not checked`, isAbsent: true },
  ],
  matches: [],
  checked: 0,
  isConfirmed: false,
  operands: [],
  formulas: [],
};

/** `sources` are those that the claims cite. */
export function checkAnswer(
  claims: readonly Claim[],
  sources: readonly Source[],
  question: string,
): ClaimCheck[] {
  const theirComma = hasDecimalComma(sources.map(({ text }) => text).join("\n"));
  const ourComma = hasDecimalComma(claims.map(({ text }) => withoutCitations(text)).join("\n"));
  const isComma = ourComma ?? theirComma ?? false;
  const asked = figuresIn(question.slice(0, MAX_CLAIM_CHARS), isComma);
  const byNumber = new Map(
    sources.map((source): [number, ReadSource] => {
      const facts = factsIn(source.text, hasDecimalComma(source.text) ?? theirComma ?? false);
      return [source.n, { ...source, facts }];
    }),
  );
  const scales = new Map(
    [...new Set(claims.map(({ surroundings }) => surroundings))].map((text) => [
      text,
      declaredScales(text)[0],
    ]),
  );
  const checks: ClaimCheck[] = [];
  const check = (claim: Claim, index: number): ClaimCheck => {
    if (claim.text.length > MAX_CLAIM_CHARS) return TOO_LONG;
    const before = checks.slice(Math.max(0, index - NEAR_CLAIMS), index);
    const reading: Reading = {
      isComma,
      asked,
      earlier: before.flatMap(({ operands }) => operands),
      later: checks.slice(index + 1, index + NEAR_CLAIMS).flatMap(({ operands }) => operands),
      formulas: before.slice(-RESULT_CLAIMS).flatMap(({ formulas }) => formulas),
    };
    const passages = claim.cites.flatMap((n) => byNumber.get(n) ?? []);
    return checkClaim(claim, passages, scales.get(claim.surroundings), reading);
  };
  for (const [index, claim] of claims.entries()) checks.push(check(claim, index));
  // What comes after a claim is known only now.
  for (const [index, claim] of claims.entries())
    if (checks[index]?.faults.some(({ isAbsent }) => isAbsent)) checks[index] = check(claim, index);
  return checks;
}
