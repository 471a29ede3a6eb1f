import type { Brief, Document } from "../core/brief.js";
import { leavesOf } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { ATTACHMENT_KINDS, toAttachment } from "../prompts/attachments.js";
import { isChat, toMessage } from "../prompts/chat.js";
import type { RunOptions } from "./options.js";

function unreadable(name: string): Error {
  return usageError(
    `${name} is not ${ATTACHMENT_KINDS}, so no model can be shown it. Give it as one of those, or as text.`,
  );
}

export function documentsOf(given: RunOptions["documents"] = []): Document[] {
  return given.map((document, index) => {
    const fallback = `Document ${index + 1}`;
    if (typeof document === "string") return { name: fallback, text: document };
    if (!("data" in document) || "text" in document) return document as Document;
    const { name = fallback, data, mediaType } = document;
    const attachment = toAttachment(name, data, mediaType);
    if (attachment) return { name, text: "", attachment };
    throw unreadable(name);
  });
}

/**
 * The task as roles get it: a chat's turns in one form, and pictures or PDFs within any other task
 * as documents. Other bytes are refused, unless the caller's own actor is there to read them.
 */
export function briefOf<Task>(
  task: Task,
  documents: Document[],
  hasOwnActor: boolean,
): Brief<Task> {
  const onUnreadable = (name: string): void => {
    if (!hasOwnActor) throw unreadable(name);
  };
  if (isChat(task))
    return { task, documents, messages: task.map((turn) => toMessage(turn, onUnreadable)) };
  const files = [...leavesOf(task, "task")].flatMap(([name, bytes]) => {
    if (!(bytes instanceof Uint8Array || bytes instanceof ArrayBuffer)) return [];
    const attachment = toAttachment(name, bytes);
    if (!attachment) onUnreadable(name);
    return attachment ? { name, text: "", attachment } : [];
  });
  return { task, documents: [...documents, ...files] };
}

/** Documents that every task of a program or a batch has. */
export const sharedDocuments = (given: RunOptions["documents"]): Document[] =>
  documentsOf(given).map((document) => ({ ...document, isShared: true }));
