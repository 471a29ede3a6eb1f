// A draft as a form: a field for each property of a record, or else one for the whole.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isRecord } from "../../core/codec.js";
import { messageOf } from "../../core/errors.js";
import type { JsonSchema } from "../../core/model.js";
import { asText } from "../../core/text.js";
import type { ReviewTask } from "../protocol.js";

interface Field {
  /** Empty for the whole output. */
  name: string;
  description?: string;
  kind: "text" | "number" | "json";
  options?: unknown[];
  value: unknown;
  /** What an empty field stands for. */
  empty: "" | null | undefined;
}

function fieldOf(name: string, value: unknown, schema: JsonSchema = {}, isRequired = true): Field {
  const forms = [schema.anyOf ?? schema.oneOf ?? schema].flat() as JsonSchema[];
  const all = forms.flatMap(({ type }) => type ?? []);
  const [type = typeof (value ?? ""), ...others] = all.filter((each) => each !== "null");
  const listed = forms.flatMap((form) => form.enum ?? []).filter((each) => each !== null);
  const isNumber = type === "number" || type === "integer";
  const kind =
    others.length > 0 ? "json" : type === "string" ? "text" : isNumber ? "number" : "json";
  return {
    ...{ name, value, kind, description: schema.description as string | undefined },
    options: listed.length > 0 ? listed : type === "boolean" ? [true, false] : undefined,
    empty: !isRequired ? undefined : all.includes("null") ? null : kind === "text" ? "" : undefined,
  };
}

function fieldsOf({ schema, output }: ReviewTask): Field[] {
  if (!isRecord(schema?.properties) && !isRecord(output)) return [fieldOf("", output, schema)];
  const [properties, record] = [Object(schema?.properties), isRecord(output) ? output : {}];
  const required = [schema?.required ?? []].flat();
  return Object.keys({ ...properties, ...record }).map((name) =>
    fieldOf(name, record[name], properties[name], required.includes(name)),
  );
}

const textOf = ({ value, kind, options }: Field): string =>
  value == null ? "" : kind === "json" && !options ? JSON.stringify(value, null, 2) : asText(value);

/** A field that was not touched keeps its very value. */
function valueIn(field: Field, text: string): unknown {
  const { name, kind, options, value, empty } = field;
  if (text === textOf(field).replaceAll("\r\n", "\n")) return value === undefined ? empty : value;
  if (text.trim() === "") return empty;
  if (options) return options.find((option) => asText(option) === text);
  try {
    return kind === "text" ? text : JSON.parse(text);
  } catch {
    throw new Error(
      `${name || "The output"} must be ${kind === "number" ? "a number, such as 1234.5" : "JSON"}.`,
    );
  }
}

interface Props {
  task: ReviewTask;
  /** Gives the server's objection, if it has one. */
  onCorrect(output: unknown): Promise<string | undefined>;
  onAccept(): void;
}

export function Correction({ task, onCorrect, onAccept }: Props): JSX.Element {
  const fields = fieldsOf(task);
  const [texts, setTexts] = useState(fields.map((field) => textOf(field).replaceAll("\r\n", "\n")));
  const [problem, setProblem] = useState<string>();
  const isEdited = fields.some((field, at) => texts[at] !== textOf(field).replaceAll("\r\n", "\n"));
  const submit = async (): Promise<void> => {
    if (!isEdited && task.canAccept) return onAccept();
    try {
      const values = fields.map((field, at) => [field.name, valueIn(field, texts[at] ?? "")]);
      setProblem(
        await onCorrect(
          fields[0]?.name === "" ? (values[0]?.[1] ?? "") : Object.fromEntries(values),
        ),
      );
    } catch (error) {
      setProblem(messageOf(error));
    }
  };
  const onKey = (event: KeyboardEvent): void => {
    const target = event.target as HTMLElement;
    const isLine = target.tagName !== "TEXTAREA" && target.tagName !== "BUTTON";
    if (event.key === "Escape") target.blur();
    if (event.key !== "Enter" || event.isComposing || !(isLine || event.ctrlKey || event.metaKey))
      return;
    event.preventDefault();
    if (!event.repeat) void submit();
  };
  return (
    <form
      class="correction"
      data-edited={isEdited}
      onKeyDown={onKey}
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      {fields.map((field, at) => {
        const { name, description, kind, options } = field;
        const value = texts[at] ?? "";
        const shared = {
          id: `field-${at}`,
          value,
          onInput: (event: Event): void =>
            setTexts(texts.with(at, (event.target as HTMLInputElement).value)),
        };
        const isLong = !name || kind === "json" || /\n|.{80}/.test(textOf(field));
        return (
          <div key={name}>
            <label for={shared.id}>{name || "Draft"}</label>{" "}
            {description && <span class="muted">{description}</span>}
            {options ? (
              <select {...shared}>
                {["", ...options.map(asText)].map((option) => (
                  <option key={option}>{option}</option>
                ))}
              </select>
            ) : isLong ? (
              <textarea
                {...shared}
                rows={Math.min(16, 1 + value.split("\n").length + value.length / 70)}
              />
            ) : (
              <input {...shared} inputMode={kind === "number" ? "decimal" : undefined} />
            )}
          </div>
        );
      })}
      {problem && (
        <p class="notice" role="alert">
          {problem}
        </p>
      )}
      {isEdited && (
        <button type="submit" class="primary">
          Save the correction <kbd>Ctrl Enter</kbd>
        </button>
      )}
    </form>
  );
}
