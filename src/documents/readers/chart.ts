// A chart keeps a copy of the values that it draws, which reads as a table.
import { asShown, numberText } from "../../system/number-formats.js";
import {
  allIn,
  childAt,
  childrenOf,
  type Element,
  isOn,
  localName,
  type Parent,
  textIn,
} from "../../system/office.js";
import { type Block, squeezed } from "../blocks.js";
import { type LeaveOut, paragraphsIn } from "./drawing-text.js";

export const UNREAD_CHART = "charts whose values could not be read";

/** By the number of the point, as empty ones are not stored. */
type Points = Map<number, string>;

function pointsIn(source: Element | undefined, isFrom1904: boolean): Points {
  const format = textIn(allIn(source, "formatCode")[0]);
  return new Map(
    allIn(source, "pt").map((point) => {
      const stored = squeezed(textIn(childAt(point, "v")));
      const isNumber = stored && /^num/.test(localName(point.parent as Element));
      const own = point.attribs.formatCode ?? format;
      const text = isNumber ? numberText(stored, own, asShown, isFrom1904) : stored;
      return [Number(point.attribs.idx), text];
    }),
  );
}

/** An outer level, such as the year of some quarters, is stored only where it changes. */
function labelsIn(source: Element | undefined, isFrom1904: boolean): Points {
  const [inner = source, ...outer] = allIn(source, "lvl");
  const labels = pointsIn(inner, isFrom1904);
  for (const level of outer) {
    const groups = pointsIn(level, isFrom1904);
    let group = "";
    for (const [at, label] of labels) {
      group = groups.get(at) ?? group;
      labels.set(at, `${group} ${label}`.trim());
    }
  }
  return labels;
}

/** A column for each series. Series with other labels than the rest get a table of their own. */
export function chartBlocks(part: Parent, page: number, leaveOut: LeaveOut): Block[] {
  const isFrom1904 = isOn(allIn(part, "date1904")[0]);
  const chart = allIn(part, "chart")[0];
  const plots = childrenOf(childAt(chart, "plotArea"));
  const nameIn = (holder: Element | undefined): string => {
    const text = childAt(holder, "tx");
    return squeezed([...paragraphsIn(text, leaveOut), ...allIn(text, "v").map(textIn)].join(" "));
  };
  const axes = plots.filter((each) => /Ax$/.test(localName(each)));
  const across = axes.find((axis) => localName(axis) !== "valAx") ?? axes[0];
  const titles = [chart, ...axes.filter((axis) => axis !== across)].flatMap(
    (holder) => nameIn(childAt(holder, "title")) || [],
  );

  const tables = new Map<string, { labels: Points; columns: [string, Points][] }>();
  for (const [at, series] of plots.flatMap((plot) => childrenOf(plot, "ser")).entries()) {
    const values = pointsIn(childAt(series, "val") ?? childAt(series, "yVal"), isFrom1904);
    if (values.size === 0) {
      leaveOut(UNREAD_CHART);
      continue;
    }
    const labels = labelsIn(childAt(series, "cat") ?? childAt(series, "xVal"), isFrom1904);
    const [first] = tables.keys();
    const key = labels.size === 0 && first ? first : JSON.stringify([...labels]);
    const table = tables.get(key) ?? { labels, columns: [] };
    tables.set(key, table);
    const name = nameIn(series) || `Series ${at + 1}`;
    table.columns.push([name, values]);
    const sizes = pointsIn(childAt(series, "bubbleSize"), isFrom1904);
    if (sizes.size > 0) table.columns.push([`${name} size`, sizes]);
  }
  if (tables.size === 0) leaveOut(UNREAD_CHART);

  return Array.from(tables.values(), ({ labels, columns }) => ({
    kind: "table",
    page,
    caption: titles.length > 0 ? `Chart: ${titles.join(", ")}` : "Chart",
    header: [nameIn(childAt(across, "title")), ...columns.map(([name]) => name)],
    rows: [...new Set(columns.flatMap(([, values]) => [...values.keys()]))]
      .sort((a, b) => a - b)
      .map((at) => [
        labels.get(at) ?? `${at + 1}`,
        ...columns.map(([, values]) => values.get(at) ?? ""),
      ]),
  }));
}
