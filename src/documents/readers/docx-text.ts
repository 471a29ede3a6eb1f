// The words of a Word paragraph, as they stand once its tracked changes are accepted.
import {
  allIn,
  attributeOf,
  childAt,
  childrenOf,
  type Element,
  isOn,
  localName,
  textIn,
  valueAt,
} from "../../system/office.js";
import { type Run, textOfRuns } from "../../system/runs.js";
import type { LeaveOut } from "./drawing-text.js";
import { equationText } from "./equation.js";
import { OBJECTS, STRUCK } from "./unread.js";

export const DELETED = "text deleted in tracked changes";

/** Their saved result is true of one page only. */
const PAGE_FIELD = /^\s*(PAGE|NUMPAGES|SECTIONPAGES)\b/i;
/** Fields that show something, unlike those that only mark a place. */
const SHOWN_FIELD =
  /^\s*(=|(REF|SEQ|STYLEREF|DOCPROPERTY|DOCVARIABLE|MERGEFIELD|DATE|EQ|SYMBOL|LISTNUM|AUTONUM\w*|INCLUDETEXT)\b)/i;
const CHARACTERS: Record<string, string> = {
  tab: " ",
  ptab: " ",
  br: "\n",
  cr: "\n",
  noBreakHyphen: "-",
};

export interface Surroundings {
  /** The style with an id, and those that it is based on. */
  stylesOf(id: string | undefined): Element[];
  leaveOut: LeaveOut;
  /** Takes what stands apart from the line, a drawing or a note, and gives its mark in the line. */
  setAside(element: Element): string;
}

const boxOf = (isTicked: boolean): string => (isTicked ? "☒" : "☐");

/** The state of a tick box or a list in a form is not in its text. */
function formValue(form: Element | undefined): string {
  const [box, list] = [childAt(form, "checkBox"), childAt(form, "ddList")];
  if (box) return boxOf(isOn(childAt(box, "checked") ?? childAt(box, "default")));
  const chosen = Number(valueAt(list, "result") ?? valueAt(list, "default") ?? 0);
  return valueAt(childrenOf(list, "listEntry")[chosen]) ?? "";
}

/** A content control that still shows its prompt has not been filled in. */
export const isUnfilled = (control: Element): boolean =>
  isOn(childAt(control, "sdtPr", "showingPlcHdr"));

/** `styles` are the paragraph's. */
export function wordsIn(paragraph: Element, styles: Element[], around: Surroundings): string {
  const { stylesOf, leaveOut, setAside } = around;
  const runs: Run[] = [];
  /** The open fields. Each has a code, which is not shown, and then its last result. */
  const fields: { code: string; isInCode: boolean; from: number }[] = [];
  const add = (text: string, look: Omit<Run, "text"> = {}): void => {
    if (text && !fields.some(({ isInCode }) => isInCode)) runs.push({ text, ...look });
  };
  const closeField = (code: string, from: number): void => {
    if (PAGE_FIELD.test(code) && from >= 0) runs.splice(from);
    else if (runs.length === from && SHOWN_FIELD.test(code))
      leaveOut("fields with no saved result");
  };

  const readFieldMark = (mark: Element, isShown: boolean): void => {
    const [type, field] = [attributeOf(mark, "fldCharType"), fields.at(-1)];
    if (type === "begin") {
      if (isShown) add(formValue(childAt(mark, "ffData")));
      fields.push({ code: "", isInCode: true, from: isShown ? runs.length : -1 });
    } else if (field && type === "separate") field.isInCode = false;
    else if (field) {
      fields.pop();
      if (!fields.some(({ isInCode }) => isInCode)) closeField(field.code, field.from);
    }
  };

  const readRun = (run: Element): void => {
    const holders = [run, ...stylesOf(valueAt(run, "rPr", "rStyle")), ...styles];
    const setting = (name: string): Element | undefined =>
      childAt(
        holders.find((holder) => childAt(holder, "rPr", name)),
        "rPr",
        name,
      );
    const isStruck = isOn(setting("strike")) || isOn(setting("dstrike"));
    const unshown = isOn(setting("vanish")) ? "hidden text" : isStruck ? STRUCK : undefined;
    const position = valueAt(setting("vertAlign"))?.replace("baseline", "") || undefined;
    const read = (element: Element): void => {
      const [name, field] = [localName(element), fields.at(-1)];
      if (name === "fldChar") readFieldMark(element, !unshown);
      else if (name === "instrText" && field) field.code += textIn(element);
      else if (unshown) {
        if (/^(sym|drawing|pict)$/.test(name) || (name === "t" && textIn(element).trim()))
          leaveOut(unshown);
      } else if (name === "t")
        add(textIn(element), { position, font: attributeOf(setting("rFonts"), "ascii") });
      else if (name === "sym" || name === "symEx") {
        const code = Number.parseInt(attributeOf(element, "char") ?? "", 16);
        if (code <= 0x10ffff)
          add(String.fromCodePoint(code), { position, font: attributeOf(element, "font") });
      } else if (/^(AlternateContent|Choice|Fallback)$/.test(name))
        childrenOf(element).forEach(read);
      else if (name === "ruby") visit(childAt(element, "rubyBase"));
      else if (name === "object")
        leaveOut(
          /^Equation/.test(allIn(element, "OLEObject")[0]?.attribs.ProgID ?? "")
            ? "equations of the old editor"
            : OBJECTS,
        );
      else if (name === "commentReference") leaveOut("comments");
      else if (/^(drawing|pict|contentPart|(foot|end)noteReference)$/.test(name))
        add(setAside(element));
      else if (Object.hasOwn(CHARACTERS, name)) add(CHARACTERS[name] as string);
    };
    childrenOf(run).forEach(read);
  };

  function visit(parent: Element | undefined): void {
    for (const element of childrenOf(parent)) {
      const [name, from] = [localName(element), runs.length];
      const box = name === "sdt" ? childAt(element, "sdtPr", "checkbox") : undefined;
      if (name === "r") readRun(element);
      else if (name === "del") leaveOut(DELETED);
      else if (/^oMath/.test(name))
        add(`${/\w$/.test(runs.at(-1)?.text ?? "") ? " " : ""}${equationText(element)}`);
      else if (box) add(boxOf(isOn(childAt(box, "checked"))));
      else if (!/Pr$|^moveFrom$/.test(name) && !isUnfilled(element)) visit(element);
      if (name === "fldSimple") closeField(attributeOf(element, "instr") ?? "", from);
    }
  }
  visit(paragraph);
  return textOfRuns(runs);
}
