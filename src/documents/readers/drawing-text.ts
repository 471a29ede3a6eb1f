// The text of shapes, on slides and in charts, diagrams and sheets.
import {
  allIn,
  childAt,
  childrenOf,
  type Element,
  localName,
  type Parent,
  textIn,
} from "../../system/office.js";
import { type Run, textOfRuns } from "../../system/runs.js";
import { squeezed } from "../blocks.js";
import { equationText } from "./equation.js";
import { STRUCK } from "./unread.js";

export type LeaveOut = (what: string) => void;

function runsIn(element: Element, leaveOut: LeaveOut): Run[] {
  const name = localName(element);
  if (name === "br") return [{ text: " " }];
  if (/^oMath/.test(name)) return [{ text: ` ${equationText(element)} ` }];
  if (name !== "r" && name !== "fld")
    return childrenOf(element).flatMap((child) => runsIn(child, leaveOut));
  const [text, look] = [textIn(childAt(element, "t")), childAt(element, "rPr")];
  if (/^(sng|dbl)/.test(look?.attribs.strike ?? "") && text.trim()) {
    leaveOut(STRUCK);
    return [];
  }
  const height = Number.parseInt(look?.attribs.baseline ?? "0", 10);
  const font = childAt(look, /^[\uf020-\uf0ff\s]+$/.test(text) ? "sym" : "latin")?.attribs.typeface;
  return [{ text, font, position: ["subscript", undefined, "superscript"][Math.sign(height) + 1] }];
}

export const paragraphsIn = (parent: Parent | undefined, leaveOut: LeaveOut): string[] =>
  allIn(parent, "p").flatMap(
    (paragraph) => squeezed(textOfRuns(runsIn(paragraph, leaveOut))) || [],
  );
