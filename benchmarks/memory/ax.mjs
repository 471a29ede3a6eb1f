// Ax's two ways to learn, for peer.ts, which installs Ax and copies this file beside it.
import { AxBootstrapFewShot, ai, ax, playbook } from "@ax-llm/ax";

/** Trains on the right answers, and gives a function that answers a task. */
export async function trainAx(method, { baseUrl, fetch, instructions, training }) {
  const studentAI = ai({
    name: "openai-compatible",
    apiKey: "none",
    apiURL: baseUrl,
    config: { model: "served", stream: false, temperature: 0 },
    options: { fetch, timeout: 1_800_000 },
  });
  const program = ax("question:string -> sqlQuery:string", { description: instructions });
  const examples = training.map(({ task, answer }) => ({ question: task, sqlQuery: answer }));
  const metric = ({ prediction, example }) =>
    Number(
      training.find(({ task }) => task === example.question).isRight(`${prediction.sqlQuery}`),
    );
  // A reply that Ax cannot parse, after its own retries, is a wrong answer.
  const predict = (question) =>
    program.forward(studentAI, { question }).catch(() => ({ sqlQuery: "" }));

  if (method === "bootstrap") {
    const { demos } = await new AxBootstrapFewShot({ studentAI }).compile(
      program,
      examples,
      metric,
    );
    if (demos) program.setDemos(demos);
  } else {
    // Task by task, as `evolve` throws away all its work when one reply is cut off.
    const book = playbook(program, { studentAI, maxReflectorRounds: 1 });
    for (const example of examples) {
      const prediction = await predict(example.question);
      const feedback = metric({ prediction, example })
        ? "Right."
        : `Wrong. The right query is: ${example.sqlQuery}`;
      await book.update({ example, prediction, feedback });
      book.applyTo(program);
    }
    console.error(book.render());
  }
  return async (question) => (await predict(question)).sqlQuery;
}
