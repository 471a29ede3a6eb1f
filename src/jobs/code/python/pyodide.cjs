// Runs the Python harness on Pyodide, inside a restricted Node process.
const fs = require("node:fs");
const { join } = require("node:path");
const { createInterface } = require("node:readline");

const [pyodideFolder = "", harnessFolder = ""] = process.argv.slice(2);

// Pyodide reads its file flags from here, which the permission model denies.
Reflect.set(process, "binding", () => ({ fs: fs.constants }));

/** @type {(bytes: Uint8Array) => number} */
function write(bytes) {
  for (let done = 0; done < bytes.length; ) {
    try {
      done += fs.writeSync(1, bytes, done);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") throw error;
    }
  }
  return bytes.length;
}

async function main() {
  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = require(join(pyodideFolder, "pyodide.js"));
  const pyodide = await loadPyodide({
    indexURL: pyodideFolder,
    jsglobals: Object.create(null),
    env: { PYTHONHASHSEED: "0" },
  });
  pyodide.setStdout({ write });
  pyodide.setStderr({ write });
  pyodide.setStdin({ stdin: () => null });
  pyodide.FS.mkdir("/harness");
  for (const name of fs.readdirSync(harnessFolder).filter((file) => file.endsWith(".py"))) {
    pyodide.FS.writeFile(`/harness/${name}`, fs.readFileSync(join(harnessFolder, name)));
  }
  const perform = pyodide.runPython(
    "import sys; sys.path.append('/harness'); from jobs import perform; perform",
  );
  write(Buffer.from(`\nready ${process.env.REFLEXION_TOKEN}\n`));
  for await (const line of createInterface({ input: process.stdin })) {
    perform(line);
    process.exit(0);
  }
}

main().catch((error) => {
  write(Buffer.from(`${error}\n`));
  process.exit(1);
});
