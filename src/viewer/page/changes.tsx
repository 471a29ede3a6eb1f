import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { asText, clip } from "../../core/text.js";
import type { Change, Try } from "../../tasks/changes.js";
import { Badge, Choice, Grid } from "./parts.js";
import { linkTo } from "./source.js";

/** `field` is empty for the whole output. */
export const isRightIn = ({ right, wrongFields }: Try, field: string): boolean =>
  field ? !wrongFields.includes(field) : right;

export function cellOf(value: unknown, field = ""): string {
  const own = field
    .split(".")
    .reduce((held, name) => (name && typeof held === "object" ? Object(held)[name] : held), value);
  return own == null ? "(none)" : clip(typeof own === "string" ? own : JSON.stringify(own), 300);
}

export function TryLink({ made, field }: { made: Try; field: string }): JSX.Element {
  const isRight = isRightIn(made, field);
  return (
    <a href={linkTo("run", { id: made.runId })}>
      <Badge status={isRight ? "passed" : "failed"}>{isRight ? "right" : "wrong"}</Badge>{" "}
      {cellOf(made.output, field)}
    </a>
  );
}

/** The rows that were won and lost, as wholes or in one field. */
export function Changes({
  changes,
  names,
}: {
  changes: readonly Change[];
  names: [before: string, after: string];
}): JSX.Element {
  const [field, setField] = useState("");
  const fields = new Set(
    changes.flatMap(({ before, after }) => [...before.wrongFields, ...after.wrongFields]),
  );
  const to = (isRight: boolean, name: string): Change[] =>
    changes.filter(
      ({ before, after }) =>
        isRightIn(after, name) === isRight && isRightIn(before, name) !== isRight,
    );
  const table = (title: string, some: Change[]): ComponentChildren => (
    <div class="labelled">
      <h3>
        {title} ({some.length})
      </h3>
      {some.length > 0 && (
        <Grid
          kind="rows"
          heading={["Task", "Answer", ...names]}
          rows={some.map(({ task, answer, before, after }) => [
            clip(asText(task), 300),
            cellOf(answer, field),
            <TryLink key="before" made={before} field={field} />,
            <TryLink key="after" made={after} field={field} />,
          ])}
        />
      )}
    </div>
  );
  const options = ["", ...fields].map(
    (name) =>
      [name, `${name || "Whole"} +${to(true, name).length} −${to(false, name).length}`] as const,
  );
  return (
    <>
      {fields.size > 0 && (
        <Choice label="Field" options={options} value={field} onChoose={setField} />
      )}
      {table("Lost", to(false, field))}
      {table("Won", to(true, field))}
    </>
  );
}
