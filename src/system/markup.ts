import { DomHandler, DomUtils, Parser, type ParserOptions } from "htmlparser2";

export type Element = NonNullable<ReturnType<typeof DomUtils.findOne>>;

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

/** The wanted elements of XML, none of which is kept: a whole tree takes many times the memory of its text. */
export async function* streamXml(
  pieces: AsyncIterable<string>,
  isWanted: (element: Element) => boolean,
): AsyncGenerator<Element> {
  const found: Element[] = [];
  const options = { xmlMode: true };
  const handler = new ShallowHandler(undefined, options, (element) => {
    if (!isWanted(element)) return;
    DomUtils.removeElement(element);
    found.push(element);
  });
  const parser = new Parser(handler, options);
  for await (const piece of pieces) {
    parser.write(piece);
    yield* found.splice(0);
  }
  parser.end();
  yield* found;
}
