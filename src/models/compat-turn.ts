import type { Attachment, Message, Reply } from "../core/model.js";
import { toJson } from "../core/text.js";
import { joinPieces } from "./pieces.js";
import { callsOf, inputOf, type RawCall } from "./tool-calls.js";

type Fields = Record<string, unknown>;

interface CallPiece {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
}

/** A piece of the assistant's turn, or all of it. Servers add fields of their own. */
export interface Delta {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  tool_calls?: CallPiece[] | null;
}

/** What the server added to its turn, and to each call in order. */
interface Echo {
  turnFields?: Fields;
  callFields?: { outer: Fields; inner: Fields }[];
}

/** A message as chat completions take it. */
export function toWire(message: Message, echoes: boolean): unknown {
  const { role, content, attachments, toolCalls, echo, resultOf } = message;
  const { turnFields, callFields }: Echo = (echoes && echo) || {};
  const calls = toolCalls?.map((call, index) => ({
    ...callFields?.[index]?.outer,
    id: call.id,
    type: "function",
    function: {
      ...callFields?.[index]?.inner,
      name: call.name,
      arguments: toJson(inputOf(call)),
    },
  }));
  const parts = attachments?.length && [
    ...attachments.map(imagePart),
    ...(content ? [{ type: "text", text: content }] : []),
  ];
  return {
    ...turnFields,
    role,
    content: parts || content,
    tool_calls: calls,
    tool_call_id: resultOf?.id,
  };
}

function imagePart({ mediaType, data }: Attachment): unknown {
  const url =
    typeof data === "string"
      ? data
      : `data:${mediaType};base64,${Buffer.from(data).toString("base64")}`;
  return { type: "image_url", image_url: { url } };
}

/** The calls of a turn, with every field that `toWire` would not write by itself. */
export function callsIn(deltas: readonly Delta[]): Pick<Reply, "toolCalls" | "echo"> {
  if (!deltas.some((delta) => delta.tool_calls)) return {};
  const calls = groupCalls(deltas.flatMap((delta) => delta.tool_calls ?? []));
  const added = (pieces: readonly object[], ...standard: string[]): Fields =>
    Object.fromEntries(
      Object.entries(joinPieces(pieces)).filter(([name]) => !standard.includes(name)),
    );
  const echo: Echo = {
    turnFields: added(deltas, "role", "content", "tool_calls"),
    callFields: calls.map(({ pieces }) => ({
      outer: added(pieces, "index", "id", "type", "function"),
      inner: added(
        pieces.map((piece) => piece.function ?? {}),
        "name",
        "arguments",
      ),
    })),
  };
  return callsOf(calls, echo);
}

/** A call comes in pieces under one index. Some servers give every call the same index, or none. */
function groupCalls(pieces: CallPiece[]): (RawCall & { pieces: CallPiece[] })[] {
  const calls: (RawCall & { index?: number; pieces: CallPiece[] })[] = [];
  for (const piece of pieces) {
    const { index, id } = piece;
    const { name, arguments: input } = piece.function ?? {};
    const call = calls.findLast((each) => (id ? each.id === id : each.index === index));
    if (!call || (!id && name && call.name && call.input)) {
      calls.push({ index, id, name, input, pieces: [piece] });
    } else {
      call.name ||= name;
      if (input) call.input = call.input ? `${call.input}${input}` : input;
      call.pieces.push(piece);
    }
  }
  return calls;
}
