import { promptTokens, refuseOverflow } from "../core/metered-call.js";
import type { Model, ModelControls, ModelRequest, Price } from "../core/model.js";
import { skipReasoning, withoutReasoning } from "../prompts/reasoning.js";
import { forModel, type PdfReader } from "./attachments.js";
import { type ModelOptions, userPrice } from "./options.js";

/** What is too large for every runtime to load. */
export interface ModelServices {
  readPdf: PdfReader;
  listPrice?(id: string): Price | undefined;
}

/** Adds what every model gets: its price, its window, the text of PDFs that it does not take, and answers without reasoning. */
export function withCommonBehaviour(
  model: Model,
  options: ModelOptions,
  { readPdf, listPrice }: ModelServices,
): Model {
  const { id } = model;
  const contextWindow = async (controls: ModelControls): Promise<number | undefined> =>
    (await model.contextWindow?.(controls)) ?? options.contextWindow;
  const withTakenAttachments = async (
    request: ModelRequest,
    controls: ModelControls,
  ): Promise<ModelRequest> => {
    if (!request.messages.some(({ attachments }) => attachments)) return request;
    const messages = await Promise.all(
      request.messages.map((each) => forModel(each, model, controls, readPdf)),
    );
    refuseOverflow(model, promptTokens({ ...request, messages }), await contextWindow(controls));
    return { ...request, messages };
  };
  return {
    id,
    price: userPrice(id, options) ?? model.price ?? listPrice?.(id),
    contextWindow,
    takesTools: async (controls) => (await model.takesTools?.(controls)) ?? false,
    takesAttachment: async (attachment, controls) =>
      (await model.takesAttachment?.(attachment, controls)) ?? false,
    async generate(request, controls) {
      const sent = await withTakenAttachments(request, controls);
      return withoutReasoning(await model.generate(sent, hidingReasoning(controls)));
    },
  };
}

function hidingReasoning(controls: ModelControls): ModelControls {
  const { onText, onRetry } = controls;
  if (!onText) return controls;
  let pass = skipReasoning(onText);
  return {
    ...controls,
    onText: (text) => pass(text),
    onRetry: (message) => {
      pass = skipReasoning(onText);
      onRetry?.(message);
    },
  };
}
