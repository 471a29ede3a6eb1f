import type { JSX } from "preact";
import type { ShownFile } from "../protocol.js";
import { Fold, Text } from "./parts.js";

function File({
  name,
  text = "",
  mediaType,
  address,
  isOpen,
}: ShownFile & { isOpen: boolean }): JSX.Element {
  if (!address)
    return isOpen ? (
      <figure>
        <figcaption>{name}</figcaption>
        <Text text={text} />
      </figure>
    ) : (
      <Fold summary={name}>{() => <Text text={text} />}</Fold>
    );
  return (
    <figure>
      <figcaption>
        <a href={address} target="_blank" rel="noreferrer">
          {name}
        </a>
      </figcaption>
      {mediaType === "application/pdf" ? (
        <iframe src={address} title={name} />
      ) : (
        <img src={address} alt={name} />
      )}
    </figure>
  );
}

/** What a run was given beside its task. Pictures and PDFs are always shown, and texts if `isOpen`. */
export function Files({
  files,
  isOpen = false,
}: {
  files: ShownFile[];
  isOpen?: boolean;
}): JSX.Element {
  return (
    <div class="files">
      {files.map((file, at) => (
        <File key={at} {...file} isOpen={isOpen} />
      ))}
    </div>
  );
}
