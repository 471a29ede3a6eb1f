// Numbers and dates by Excel's format codes, which charts use too.
import { format as formatted, getFormatFromId, isDateFormat } from "numfmt";

/** Gives the format in which to write a number, or nothing for the number in full. */
export type Formatter = (format: string, value: number) => string | undefined;

/** Excel keeps 15 digits, and the rest are noise. */
const IN_FULL = new Intl.NumberFormat("en", { useGrouping: false, maximumSignificantDigits: 15 });
/** The days from 1900 to 1904, where some workbooks start to count. */
const DAYS_TO_1904 = 1462;

/** The currency of a built-in format is that of whoever opens the file, so none is given. */
export const builtInFormat = (id: number): string => getFormatFromId(id).replaceAll("$", "");

const isDuration = (format: string): boolean => /\[[hms]+\]/i.test(format);
/** Without its quoted text, colour and locale. */
const codesIn = (format: string): string => format.replace(/"[^"]*"|\\.|\[[^\]]*\]/g, "");

/** Dates and times as ISO text. Of other formats only zeros in front are kept, as in a postcode. */
export const exactly: Formatter = (format, value) => {
  if (!isDateFormat(format))
    return /^0+$/.test(format) && Number.isInteger(value) ? format : undefined;
  if (isDuration(format)) return "[hh]:mm:ss";
  if (value < 1) return "hh:mm:ss";
  return Number.isInteger(value) ? "yyyy-mm-dd" : 'yyyy-mm-dd"T"hh:mm:ss';
};

/** As Excel shows it, unless that could be misread: 4/3/26, Mar-26, or a loss that is only red. */
export const asShown: Formatter = (format, value) => {
  if (!isDateFormat(format)) {
    // A currency's country does not change the separators.
    const plain = format.replace(/(\[\$[^\]-]*)-[^\]]*\]/g, "$1]").replaceAll("[$]", "");
    const [, negative] = plain.split(";");
    const lacksSign = value < 0 && /^\[(red|color)[^-−(▲△▼]*$/i.test(negative ?? "");
    return lacksSign ? negative : plain;
  }
  const codes = codesIn(format).toLowerCase();
  if (!codes.includes("y") || !codes.includes("m")) return format;
  if (codes.includes("mmm") && codes.includes("yyyy")) return format;
  if (!codes.includes("d")) return "mmm yyyy";
  return `yyyy-mm-dd${codes.includes("h") ? " hh:mm" : ""}${codes.includes("s") ? ":ss" : ""}`;
};

/** `stored` is the number as the file has it. */
export function numberText(
  stored: string,
  format: string,
  formatFor: Formatter,
  isFrom1904 = false,
): string {
  const value = Number(stored);
  if (Number.isNaN(value)) return stored;
  try {
    const chosen = format && !/^(general|@)$/i.test(format) && formatFor(format, value);
    if (chosen) {
      const isShifted = isFrom1904 && isDateFormat(chosen) && !isDuration(chosen);
      const text = formatted(chosen, isShifted ? value + DAYS_TO_1904 : value);
      if (text) return text;
    }
  } catch {
    // A format that is not valid leaves the plain number.
  }
  return /^-?\d+$|^(?=.{3,16}$)-?\d+\.\d*[1-9]$/.test(stored) ? stored : IN_FULL.format(value);
}
