import type { Link } from "../../system/office.js";

export const STRUCK = "struck-out text";
export const PICTURES = "pictures";
export const OBJECTS = "embedded objects";

const BY_LINK: Record<string, string> = {
  comments: "comments",
  threadedComment: "comments",
  aFChunk: OBJECTS,
  subDocument: OBJECTS,
  oleObject: OBJECTS,
  package: OBJECTS,
  control: "form controls",
  ctrlProp: "form controls",
  video: "sound and video",
  audio: "sound and video",
};
const MAX_PLACES = 5;

/** What a reader leaves out of a file, and where. */
export class Unread {
  private readonly places = new Map<string, Set<string>>();

  add(what: string, where = ""): void {
    this.places.set(what, (this.places.get(what) ?? new Set()).add(where));
  }

  /** Adds the kinds of part that no reader follows a link to. */
  addLinked(links: Iterable<Link>, where?: string): void {
    for (const { type } of links)
      if (Object.hasOwn(BY_LINK, type)) this.add(BY_LINK[type] as string, where);
  }

  list(): string[] {
    return Array.from(this.places, ([what, all]) => {
      const places = [...all].filter(Boolean);
      const more = places.length > MAX_PLACES ? " and more" : "";
      return places.length > 0
        ? `${what} (${places.slice(0, MAX_PLACES).join(", ")}${more})`
        : what;
    });
  }
}
