// Puts what was found together as an answer, and checks it.
import type { Context } from "../../core/roles.js";
import { companyFinder } from "../../documents/filters.js";
import { bullets } from "../../prompts/prompt.js";
import { paddedWords } from "../../search/terms.js";
import { claimsIn, withoutCitations } from "./claims.js";
import type { Source } from "./evidence.js";
import { excerptsOf } from "./excerpt.js";
import { figuresIn } from "./figures.js";
import type { Findings } from "./findings.js";
import { type Inquiry, isOpen, type Round, type Sought, wordingOf } from "./inquiry.js";
import { judgeClaims } from "./judge.js";
import type { Line } from "./lines.js";
import { yesOrNoIn, isSound, type Written, writeAnswer } from "./reply.js";
import { type Citation, describeFault, type Verification, verify } from "./verify.js";
import { type Amount, columnOf, comparisons, workedOut } from "./workings.js";

const NOT_FOUND = "The documents do not hold the answer, as far as they were searched.";
const DOUBTED = "A model found that its passages do not give this as the answer";

function amountOf({ ask, cells, written }: Sought): Amount | [] {
  const [line] = cells ?? (isSound(written) ? (written?.lines ?? []) : []);
  const stated = figuresIn(written?.text ?? "").find(({ isYear }) => !isYear);
  const text = cells ? line?.amount : stated?.text;
  return line && text ? { ask, text, n: line.n } : [];
}

function describeCell({ n, text }: Line, sources: readonly Source[]): string {
  const { company, registrant = company } = sources.find((each) => each.n === n)?.metadata ?? {};
  return `${registrant ? `${registrant}, ` : ""}${text} [${n}]`;
}

/** Companies that the question names and passages were found for, of which the answer cites none. */
function uncitedCompanies(
  question: string,
  sources: readonly Source[],
  citations: readonly Citation[],
): string[] {
  const find = companyFinder(question);
  const nameOf = (source?: Source): string | undefined => find(source?.metadata ?? {})?.join(" ");
  const cited = new Set(citations.map(({ n }) => nameOf(sources[n - 1])));
  const lacking = new Set(
    sources.flatMap((source) => nameOf(source) ?? []).filter((name) => !cited.has(name)),
  );
  return Array.from(lacking, (name) => `Nothing is cited about ${name}.`);
}

/** The judge has seen an answer of one sentence with its lines already. */
function withUpheld(verification: Verification, written?: Written): Verification {
  const [only, other] = claimsIn(written?.text ?? "");
  if (written?.standing !== "upheld" || other) return verification;
  const claims = verification.claims.map((claim) =>
    claim.text === only?.text && claim.status === "unchecked"
      ? { ...claim, status: "supported" as const }
      : claim,
  );
  return { ...verification, claims };
}

export async function conclude(inquiry: Inquiry, round: Round, context: Context): Promise<Findings> {
  const { parts, sums, sources } = inquiry;
  const { question, brief, writer, isTerse } = round;
  const tables = parts.flatMap(({ cells = [] }) => (cells.length > 1 ? columnOf(cells) : []));
  const cells = parts.flatMap(({ cells = [] }) => (cells.length === 1 ? cells : []));
  const amounts = parts.flatMap(amountOf);
  const results = sums.flatMap((sum) => workedOut(sum, amounts, question) ?? []);
  const workings = results.map(({ text }) => text);
  const isPair = amounts.length === 2 && sums.every(({ name }) => /^(difference|change)/i.test(name));
  const notes = [
    ...comparisons(isPair ? amounts.map(({ ask, text }) => ({ name: ask, result: text })) : results),
    ...parts.flatMap(({ written }) => (isSound(written) && withoutCitations(written?.text ?? "")) || []),
  ];
  const lines = [...cells, ...parts.flatMap((part) => (!part.cells && part.written?.lines) || [])];
  const gaps = parts
    .filter((part) => isOpen(part) && part.written?.standing !== "faulty")
    .map((part) => (parts.length === 1 ? question : wordingOf(part, question, inquiry)));

  if (gaps.length === 0)
    gaps.push(...sums.flatMap(({ name }) => results.some((each) => each.name === name) ? [] : `${name} could not be worked out.`));

  const [first] = parts;
  let written = first?.written;
  if (parts.length > 1 || first?.cells) {
    const asking = { name: "answer", question, brief, lines, workings, notes, sources, isTerse };
    written = lines.length > 0 ? await writeAnswer(writer, asking, context) : undefined;
    // Figures that code has set out can do without the model's words, where no verdict is asked for.
    const standsAlone =
      parts.every((part) => part.cells) && workings.length === sums.length && sums.length < 2 && !yesOrNoIn(question);
    if (standsAlone && !isSound(written)) written = undefined;
    else if (!standsAlone && gaps.length === 0 && (!written || written.standing === "doubted"))
      gaps.push(question);
  }

  const listed = [...new Set([...cells.map((cell) => describeCell(cell, sources)), ...workings])];
  const isSaid = (line: string): boolean =>
    paddedWords(withoutCitations(written?.text ?? "")).includes(paddedWords(withoutCitations(line)));
  const blocks = [written?.text, bullets(listed.filter((line) => !isSaid(line))), ...tables];
  const answer = blocks.filter(Boolean).join("\n\n") || NOT_FOUND;
  const byCode = withUpheld(verify(answer, sources, { question }), written);
  const { citations } = byCode;
  gaps.push(...(citations.length > 0 ? uncitedCompanies(question, sources, citations) : []));
  if (written?.standing === "doubted") byCode.unsupported.push(describeFault(DOUBTED, written.text));

  // No model is paid to judge an answer that cannot pass anyway, nor what code wrote.
  const own = new Set(claimsIn(written?.text ?? "").map(({ text }) => text));
  const claims = byCode.claims.map((claim) =>
    claim.status === "unchecked" && !own.has(claim.text)
      ? { ...claim, status: "confirmed" as const }
      : claim,
  );
  const mayPass = gaps.length + byCode.unsupported.length === 0;
  const checked = { ...byCode, claims };
  const judged =
    written?.standing === "upheld" && mayPass
      ? await judgeClaims(checked, isTerse ? excerptsOf(lines, sources) : sources, context)
      : checked;
  return { answer, citations, gaps, unsupported: judged.unsupported, claims: judged.claims };
}
