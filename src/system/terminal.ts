import { stripVTControlCharacters } from "node:util";

/** Text from a model or a command, made unable to move a terminal's cursor or change its state. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, "");
}
