// The documents, pictures and PDFs that a run was given.
import type { Document } from "../core/brief.js";
import type { EventOf } from "../core/events.js";
import { isChat, toMessage } from "../prompts/chat.js";
import { addressOf, type ShownFile } from "./protocol.js";

export function documentsIn({ task, documents = [] }: EventOf<"run-start">): Document[] {
  const attached = isChat(task)
    ? task.flatMap((turn) => toMessage(turn, () => {}).attachments ?? [])
    : [];
  return [
    ...documents,
    ...attached.map((attachment) => ({ name: attachment.name, text: "", attachment })),
  ];
}

/** `runId` is the stored run's, in which `start` may be nested. A report is for sharing, and only names them. */
export function shownFiles(
  runId: string,
  start: EventOf<"run-start">,
  isReport = false,
): ShownFile[] {
  return documentsIn(start).map(({ name, text, attachment }, at) => {
    if (!attachment) return { name, text };
    const { mediaType, data } = attachment;
    // The page asks nothing of another host.
    if (typeof data === "string") return { name, text: data };
    if (!isReport)
      return {
        name,
        mediaType,
        address: `api/${addressOf("file", { id: runId, start: start.key, at: `${at}` })}`,
      };
    return { name, text: "A report holds no picture or PDF. See it with: reflexion view" };
  });
}
