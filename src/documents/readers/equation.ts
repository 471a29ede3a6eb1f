import {
  childAt,
  childrenOf,
  type Element,
  isOn,
  localName,
  textIn,
  valueAt,
} from "../../system/office.js";

const grouped = (text: string): string =>
  /^([\d.,]+|\p{L}+|[^\p{L}\d]|\([^()]*\))$/u.test(text) ? text : `(${text})`;

/** An equation of Office on one line, as `(a+b)/2` or `x^2`. */
export function equationText(element: Element | undefined): string {
  if (!element) return "";
  const name = localName(element);
  const part = (child: string): string => equationText(childAt(element, child));
  const each = (child: string): string[] => childrenOf(element, child).map(equationText);
  const setting = (key: string): string | undefined => valueAt(element, `${name}Pr`, key);
  const script = (mark: string, child: string): string => {
    const text = isOn(childAt(element, `${name}Pr`, `${child}Hide`)) ? "" : part(child);
    return text && mark + grouped(text);
  };
  const scripts = (): string => script("_", "sub") + script("^", "sup");
  switch (name) {
    case "t":
      return textIn(element);
    case "del":
    case "moveFrom":
      return "";
    case "f":
      return setting("type") === "noBar"
        ? `${part("num")}, ${part("den")}`
        : `${grouped(part("num"))}/${grouped(part("den"))}`;
    case "sSub":
    case "sSup":
    case "sSubSup":
      return grouped(part("e")) + scripts();
    case "sPre":
      return `${scripts()} ${part("e")}`;
    case "rad":
      return script("", "deg") ? `(${part("e")})^(1/${script("", "deg")})` : `√(${part("e")})`;
    case "nary":
      return `${setting("chr") ?? "∫"}${scripts()} ${part("e")}`;
    case "d":
      return `${setting("begChr") ?? "("}${each("e").join(setting("sepChr") ?? "|")}${setting("endChr") ?? ")"}`;
    case "limLow":
      return part("e") + script("_", "lim");
    case "limUpp":
      return part("e") + script("^", "lim");
    case "acc":
      return grouped(part("e")) + (setting("chr") ?? "\u0302");
    case "bar":
      return `${grouped(part("e"))}\u0305`;
    case "m":
      return each("mr").join("; ");
    case "mr":
      return each("e").join(", ");
    case "eqArr":
      return each("e").join("; ");
    case "oMathPara":
      return each("oMath").join("; ");
  }
  // A space keeps 1 and 3/4 from reading as 13/4.
  let [text, wasRun] = ["", true];
  for (const child of childrenOf(element)) {
    const [next, isRun] = [equationText(child), /^(r|t|ins)$/.test(localName(child))];
    if (!next) continue;
    const wouldJoin = /[\p{L}\d]$/u.test(text.slice(-2)) && /^[\p{L}\d]/u.test(next);
    text += wouldJoin && !(isRun && wasRun) ? ` ${next}` : next;
    wasRun = isRun;
  }
  return text;
}
