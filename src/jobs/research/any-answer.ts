// Checks an answer that was written anywhere, finding the passages for what it does not cite.

import type { Context } from "../../core/roles.js";
import {
  type Claim,
  claimsIn,
  withoutCitations,
  withoutReferences,
  withPlainCitations,
} from "./claims.js";
import { gather, type Retriever, type Source } from "./evidence.js";
import { judgeClaims } from "./judge.js";
import { type Verification, verifyClaims } from "./verify.js";

const PASSAGES_A_CLAIM = 3;
/** Each claim is searched for, and may be judged. */
const MAX_CLAIMS = 500;

interface Checking {
  /** Those that the answer's own citations mean. With none, its citations are passed over. */
  numbered: readonly Source[];
  retriever: Retriever;
  hasJudge: boolean;
}

export async function verifyAnyAnswer(
  answer: string,
  { numbered, retriever, hasJudge }: Checking,
  context: Context,
): Promise<Verification & { sources: Source[] }> {
  const plain = withPlainCitations(withoutReferences(answer));
  const stated = claimsIn(numbered.length > 0 ? plain : withoutCitations(plain));
  let sources = [...numbered];
  if (stated.length > MAX_CLAIMS) {
    const unsupported = [
      `The answer has ${stated.length} sentences, and at most ${MAX_CLAIMS} are checked. Split it.`,
    ];
    return { citations: [], unsupported, checked: 0, claims: [], sources };
  }
  const claims: Claim[] = [];
  for (const [index, claim] of stated.entries()) {
    if (claim.cites.length > 0) {
      claims.push(claim);
      continue;
    }
    const { sources: all, found } = await gather(
      [claim.text],
      sources,
      retriever,
      context,
      `claim-${index + 1}`,
    );
    sources = all;
    claims.push({ ...claim, cites: found.slice(0, PASSAGES_A_CLAIM).map(({ n }) => n) });
  }
  const byCode = verifyClaims(claims, sources);
  return { ...(hasJudge ? await judgeClaims(byCode, sources, context) : byCode), sources };
}
