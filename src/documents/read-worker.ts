import { parentPort } from "node:worker_threads";
import { fileProblem } from "../system/files.js";
import { readDocument } from "./read.js";

parentPort?.on("message", async ([path, encoding]: [string, string?]) => {
  parentPort?.postMessage(
    await readDocument(path, encoding).catch((error: unknown) => ({ problem: fileProblem(error) })),
  );
});
