import type { Attachment, Message } from "./model.js";

/** Reference material that comes with a task. */
export interface Document {
  name: string;
  /** Empty for a picture or a PDF. */
  text: string;
  attachment?: Attachment;
  /** @internal Every task of a program or a batch has it, so it is no part of what varies. */
  isShared?: true;
}

/** A picture (PNG, JPEG, GIF or WebP) or a PDF, given as a document. */
export interface FileDocument {
  name: string;
  /** Its bytes, a `data:` URL, or an http(s) URL for the provider to fetch. */
  data: Uint8Array | ArrayBuffer | URL | string;
  /** Needed only for a URL that is no picture. */
  mediaType?: string;
}

/** What was asked. No prompt ever shortens it. */
export interface Brief<Task> {
  task: Task;
  documents: readonly Document[];
  /** Set if the task is a chat: its turns in one form, of which the last is the user's. */
  messages?: readonly Message[];
  /** What is to be done with every such task, if the run has `instructions`. */
  instructions?: string;
  /** Set if the task was made of a `template`, and of these. */
  inputs?: unknown;
  template?: string;
}

/** A brief as far as memory needs it. A caller outside a run may have only the task. */
export type Asked<Task> = Pick<Brief<Task>, "task"> & Partial<Brief<Task>>;
