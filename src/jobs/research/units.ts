// The words and signs that stand beside a number: its magnitude, its currency and its unit.

const table = <Value>(rows: [words: string, value: Value][]): Map<string, Value> =>
  new Map(rows.flatMap(([words, value]) => words.split("|").map((word) => [word, value] as const)));

/** In lower case. A word that means two things, such as the Spanish `billón`, has its own language's sense. */
export const MAGNITUDES: ReadonlyMap<string, number> = table([
  ["thousand|thousands|tausend|tsd|mil|mille|mila|тыс|тысяч|тысячи|тысяча|千|천", 1e3],
  ["万|萬|만", 1e4],
  ["lakh|lakhs", 1e5],
  [
    "million|millions|mn|mln|millionen|mio|millones|millón|milhões|milhão|milioni|milione|miljoen|млн|миллион|миллиона|миллионов|百万|백만",
    1e6,
  ],
  ["crore|crores|千万|천만", 1e7],
  ["亿|億|억", 1e8],
  [
    "billion|billions|bn|milliarde|milliarden|mrd|milliard|milliards|mil millones|bilhões|bilhão|miliardi|miliardo|miljard|млрд|миллиард|миллиарда|миллиардов|十亿",
    1e9,
  ],
  ["千亿|千億", 1e11],
  ["trillion|trillions|tn|billionen|billones|billón|трлн|万亿|兆|조", 1e12],
]);

/** Only straight after the digits. */
export const MAGNITUDE_LETTERS: Record<string, number> = {
  k: 1e3,
  m: 1e6,
  mm: 1e6,
  b: 1e9,
  t: 1e12,
};

/** By sign, as the dollars of several countries share one. */
export const CURRENCIES: ReadonlyMap<string, string> = table([
  ["$|usd|dollar|dollars|dólares|долларов|美元|달러", "$"],
  ["€|eur|euro|euros|евро|欧元", "€"],
  ["£|gbp|sterling|英镑", "£"],
  ["¥|jpy|yen|円|日元|cny|rmb|yuan|元", "¥"],
  ["₹|inr|rupees", "₹"],
  ["₽|rub|руб|рублей", "₽"],
  ["₩|krw|원", "₩"],
  ["chf", "CHF"],
]);

export interface Unit {
  /** What it measures. Units of one kind can be converted. */
  kind: string;
  size: number;
}

const ofKind = (kind: string, rows: [string, number][]): [string, Unit][] =>
  rows.map(([words, size]) => [words, { kind, size }]);

/** In lower case, and without a plural's s. */
export const UNITS_OF_MEASURE: ReadonlyMap<string, Unit> = table([
  ...ofKind("mass", [
    ["mcg|µg|μg|microgram", 1e-6],
    ["mg|milligram|мг|毫克", 1e-3],
    ["g|gram|克", 1],
    ["kg|kilogram|kilo|кг|公斤", 1e3],
    ["tonne|ton|吨", 1e6],
    ["lb", 453.592],
    ["oz|ounce", 28.3495],
  ]),
  ...ofKind("length", [
    ["mm|millimetre|millimeter", 1e-3],
    ["cm|centimetre|centimeter", 0.01],
    ["m|metre|meter", 1],
    ["km|kilometre|kilometer|км|公里", 1e3],
    ["mile", 1609.344],
    ["ft|feet|foot", 0.3048],
    ["inch|inche", 0.0254],
  ]),
  ...ofKind("volume", [
    ["ml|millilitre|milliliter", 1e-3],
    ["l|litre|liter", 1],
    ["gallon", 3.78541],
    ["barrel", 158.987],
  ]),
  ...ofKind("time", [
    ["ms|millisecond", 1e-3],
    ["second|sec", 1],
    ["minute|min", 60],
    ["hour|hr|h|小时", 3600],
    ["day|天", 86_400],
    ["week", 604_800],
    ["month|个月", 2_629_800],
    ["year", 31_557_600],
  ]),
  ...ofKind("power", [
    ["w|watt", 1],
    ["kw|kilowatt", 1e3],
    ["mw|megawatt", 1e6],
    ["gw|gigawatt", 1e9],
  ]),
  ...ofKind("energy", [
    ["kwh", 1e3],
    ["mwh", 1e6],
    ["gwh", 1e9],
    ["twh", 1e12],
  ]),
  ...ofKind("data", [
    ["kb", 1e3],
    ["mb", 1e6],
    ["gb", 1e9],
    ["tb", 1e12],
  ]),
  ...ofKind("Celsius", [["°c", 1]]),
  ...ofKind("Fahrenheit", [["°f", 1]]),
]);

/** A pattern for any of these words, the longest first, that does not stop inside a word. */
export function anyWord(words: Iterable<string>, ending = ""): string {
  const sorted = [...words].sort((a, b) => b.length - a.length);
  const forms = sorted.map((word) =>
    /[a-zа-яóõã]$/.test(word) ? `${word}${ending}(?![a-zà-ÿа-я])` : word.replace("$", "\\$"),
  );
  return `(?:${forms.join("|")})`;
}

const CURRENCY = new RegExp(
  `(?<![a-z])${anyWord([...CURRENCIES.keys()].filter((word) => !/^[元원]$/.test(word)))}`,
  "gi",
);

export function currenciesIn(text: string): string[] {
  const found = (text.match(CURRENCY) ?? []).map(
    (word) => CURRENCIES.get(word.toLowerCase()) as string,
  );
  return [...new Set(found)];
}
