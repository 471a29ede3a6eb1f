import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scoreAnswer } from "../../src/bench/index.js";
import { dataPath } from "../support/data.js";

test("our exact match gives the scores of the paper's log, trial by trial and answer by answer", () => {
  const log = readFileSync(
    dataPath("recorded/paper/hotpotqa/react-reflexion.100_questions_5_trials.txt"),
    "utf8",
  );
  const scores = log
    .split("BEGIN TRIAL")
    .slice(1)
    .map((trial) => {
      const answers = [
        ...trial.matchAll(
          /^Action \d+: Finish\[(.*)\]\nObservation \d+: Answer is (\w+)\nCorrect answer: (.*)$/gm,
        ),
      ];
      expect(answers.length).toBeGreaterThan(80);
      for (const [, answer, verdict, gold] of answers)
        expect([answer, scoreAnswer(answer, gold).exactMatch]).toEqual([
          answer,
          verdict === "CORRECT",
        ]);
      return answers.filter(([, answer, , gold]) => scoreAnswer(answer, gold).exactMatch).length;
    });
  expect(scores).toEqual(
    Array.from(log.matchAll(/summary: Correct: (\d+)/g), ([, count]) => Number(count)),
  );
  expect(scores).toEqual([32, 42, 48, 50, 51]);
});
