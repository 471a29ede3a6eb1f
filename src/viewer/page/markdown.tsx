import { lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChildren, JSX } from "preact";
import { Grid, Text } from "./parts.js";

/** The lexer is slow on long and odd input. */
const MAX_CHARS = 20_000;

type Decorate = (text: string) => ComponentChildren;

/** Only these elements are ever made. HTML, links and images stay the text that was written. */
function render(tokens: readonly Token[] = [], decorate: Decorate = String): ComponentChildren {
  return (tokens as MarkedToken[]).map((token, key) => {
    const inner = (): ComponentChildren => render((token as { tokens?: Token[] }).tokens, decorate);
    switch (token.type) {
      case "space":
        return null;
      case "heading":
        return <h4 key={key}>{inner()}</h4>;
      case "paragraph":
        return <p key={key}>{inner()}</p>;
      case "blockquote":
      case "strong":
      case "em":
        return <token.type key={key}>{inner()}</token.type>;
      case "code":
        return <pre key={key}>{token.text}</pre>;
      case "codespan":
        return <code key={key}>{token.text}</code>;
      case "escape":
        return token.text;
      case "list": {
        const items = token.items.map((item, index) => (
          <li key={index}>{render(item.tokens, decorate)}</li>
        ));
        return token.ordered ? (
          <ol key={key} start={Number(token.start)}>
            {items}
          </ol>
        ) : (
          <ul key={key}>{items}</ul>
        );
      }
      case "table": {
        const cells = (row: typeof token.header): ComponentChildren[] =>
          row.map((cell) => render(cell.tokens, decorate));
        return <Grid key={key} heading={cells(token.header)} rows={token.rows.map(cells)} />;
      }
      default:
        return token.type === "text" && token.tokens ? inner() : decorate(token.raw);
    }
  });
}

export function Markdown({ text, decorate }: { text: string; decorate?: Decorate }): JSX.Element {
  if (text.length > MAX_CHARS || /(?:[>*-] ?){100}/.test(text.replace(/-{3,}/g, "")))
    return decorate ? <pre class="prose">{decorate(text)}</pre> : <Text text={text} prose />;
  return <div class="markdown">{render(lexer(text), decorate)}</div>;
}
