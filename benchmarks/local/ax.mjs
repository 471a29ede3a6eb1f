// Labels with Ax, for peer.ts, which installs Ax and copies this file beside it.
import { ai, ax } from "@ax-llm/ax";

/** Gives a function that labels a message. Every message is shown the same examples. */
export function labeller({ apiURL, model, instructions, labels, examples }) {
  const config = { model, stream: false, temperature: 0 };
  const llm = ai({ name: "openai-compatible", apiKey: "none", apiURL, config });
  const signature = `customerMessage:string -> label:class "${labels.join(", ")}"`;
  const program = ax(signature, { description: instructions });
  program.setExamples(
    examples.map(({ task, answer }) => ({ customerMessage: task, label: answer })),
  );
  return async (customerMessage) => {
    try {
      return (await program.forward(llm, { customerMessage })).label;
    } catch (error) {
      // A reply that Ax cannot parse, after its own retries, is a wrong answer.
      console.error(`Ax: ${error.message.slice(0, 160)}`);
      return "";
    }
  };
}
