// Whether what the command prints reaches its reader.

const controller = new AbortController();

/** Fires, with the error as its reason, once standard output cannot be written. */
export const outputFailed: AbortSignal = controller.signal;

/** Call it before anything is printed. A failed write must not end the process, as a run has to be journaled. */
export function watchOutput(): void {
  process.stdout.on("error", (error) => controller.abort(error));
  process.stderr.on("error", () => {});
}

/** Waits for all that was printed. Gives false if standard output did not take it. */
export async function flushOutput(): Promise<boolean> {
  const flushed = (stream: NodeJS.WriteStream): Promise<unknown> =>
    new Promise((resolve) =>
      stream.writableLength > 0 ? stream.write("", resolve) : setImmediate(resolve),
    );
  await flushed(process.stdout);
  await new Promise(setImmediate);
  const { code, message } = (outputFailed.reason ?? {}) as NodeJS.ErrnoException;
  // A reader that leaves early, such as `head`, knows that it did.
  if (outputFailed.aborted && code !== "EPIPE")
    process.stderr.write(
      `error: The output could not be written (${message}). A stored run is still there: see \`reflexion runs list\`.\n`,
    );
  await flushed(process.stderr);
  return !outputFailed.aborted;
}
