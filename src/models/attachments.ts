import { messageOf, usageError } from "../core/errors.js";
import type { Attachment, Message, Model, ModelControls } from "../core/model.js";
import { delimit } from "../prompts/prompt.js";

const pdfTexts = new WeakMap<Attachment, Promise<string>>();

/** Gives a PDF's text, or throws why it cannot. */
export type PdfReader = (bytes: Uint8Array) => Promise<string>;

function textOfPdf(
  id: string,
  name: string,
  bytes: Uint8Array,
  readPdf: PdfReader,
): Promise<string> {
  return readPdf(bytes).catch((error: unknown) => {
    throw usageError(
      `${id} takes no PDF, and the text of ${name} cannot be read: ${messageOf(error)}`,
      error,
    );
  });
}

/** The text in place of an attachment that the model does not take. Throws if there is none. */
function textInstead(
  { id }: Model,
  attachment: Attachment,
  controls: ModelControls,
  readPdf: PdfReader,
): Promise<string> {
  const { name, mediaType, data } = attachment;
  if (mediaType !== "application/pdf" || typeof data === "string") {
    const [what, remedy] =
      typeof data === "string"
        ? ["file by its URL", "Give its bytes, or use a model that does"]
        : [
            mediaType.startsWith("image/") ? "pictures" : `${mediaType} file`,
            "Use a model that does",
          ];
    throw usageError(
      `${id} takes no ${what}, and cannot be shown ${name}. ${remedy}, for the critic and the reflector too.`,
    );
  }
  if (!pdfTexts.has(attachment)) {
    controls.onNotice?.(
      `${id} takes no PDF, so it gets the text of ${name}, without its pictures.`,
    );
    pdfTexts.set(attachment, textOfPdf(id, name, data, readPdf));
  }
  return pdfTexts.get(attachment) as Promise<string>;
}

/** The message with only the attachments that the model takes, and the text of its other PDFs. */
export async function forModel(
  message: Message,
  model: Model,
  controls: ModelControls,
  readPdf: PdfReader,
): Promise<Message> {
  const { attachments: given, ...rest } = message;
  const attachments: Attachment[] = [];
  const texts: string[] = [];
  for (const attachment of given ?? []) {
    if (await model.takesAttachment?.(attachment, controls)) attachments.push(attachment);
    else
      texts.push(
        delimit({
          label: "Attached",
          text: `${attachment.name}\n\n${await textInstead(model, attachment, controls, readPdf)}`,
        }),
      );
  }
  return {
    ...rest,
    content: [...texts, rest.content].join("\n\n"),
    ...(attachments.length > 0 && { attachments }),
  };
}
