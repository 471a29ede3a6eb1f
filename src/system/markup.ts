import { DomHandler, Parser, type ParserOptions } from "htmlparser2";

/** Old pages leave hundreds of tags open. Far deeper ones take minutes to parse, and overflow the stack. */
const MAX_DEPTH = 1000;

class ShallowHandler extends DomHandler {
  override onopentag(name: string, attribs: Record<string, string>): void {
    if (this.tagStack.length > MAX_DEPTH)
      throw new Error(
        `its tags are nested more than ${MAX_DEPTH} levels deep. Save it again, or as text.`,
      );
    super.onopentag(name, attribs);
  }
}

/** HTML or, with `xmlMode`, XML. */
export function parseMarkup(source: string, options: ParserOptions = {}): DomHandler["root"] {
  const handler = new ShallowHandler(undefined, { ...options, withEndIndices: true });
  new Parser(handler, options).end(source);
  return handler.root;
}
