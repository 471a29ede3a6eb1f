// Runs the Python harness on Pyodide, inside a restricted Node process. Python takes seconds to
// start, so it starts once, and after each job its memory is put back as it was before the first.
const fs = require("node:fs");
const { join } = require("node:path");
const { createInterface } = require("node:readline");

const [pyodideFolder = "", harnessFolder = ""] = process.argv.slice(2);
const READY = Buffer.from(`\nready ${process.env.REFLEXION_TOKEN}\n`);
delete process.env.REFLEXION_TOKEN;

/** Memory cannot shrink, and what one job took must not count against the next one's limit. */
const MAX_KEPT_BYTES = 64 * 2 ** 20;
/** Well within the limit on the whole process's CPU time, so that no later job is ended by that. */
const MAX_CPU_SECONDS = 60;

/**
 * Python can reach beyond its memory only by calling a function that WebAssembly imports. These
 * change nothing there but the table of open files and the memory's size, which `rewinder` checks.
 */
const HARMLESS = new RegExp(
  `^(${[
    "fd_(read|pread|write|seek|close|fdstat_get)",
    "__syscall_([lf]?stat64|newfstatat|faccessat|readlinkat|getdents64|getcwd|fcntl64|dup|getuid32_js)",
    "clock_(time|res)_get|emscripten_(get_now|date_now)|_(localtime|gmtime|mktime|timegm|tzset)_js",
    "random_get|emscripten_(resize_heap|get_heap_max)|_try_fcntl64|can_run_sync_js",
    "_PyEM_TrampolineCall_JS|_Py_CheckEmscriptenSignals_Helper",
  ].join("|")})$`,
);
const { O_WRONLY, O_RDWR } = fs.constants;
/** With O_CREAT and O_TRUNC as Emscripten numbers them, on any system. */
const OPENS_TO_WRITE = O_WRONLY | O_RDWR | 0o100 | 0o1000;

/** Importing from a zip file compiles each module twice, the first time only to learn its name. */
const COMPILE_ONCE = `import zipimport
def once(path, source, compile=zipimport._compile_source, last={}):
    return last.pop((path, source), None) or last.setdefault((path, source), compile(path, source))
zipimport._compile_source = once`;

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

/**
 * Has `onReach` called before any import that is not harmless, in the module that is loaded next.
 * @type {(onReach: () => void) => () => boolean} The result says whether it has seen that module.
 */
function watchImports(onReach) {
  const { WebAssembly: wasm } = /** @type {any} */ (globalThis);
  const { instantiate } = wasm;
  wasm.instantiate = (/** @type {unknown} */ code, /** @type {any} */ imports) => {
    if (!imports?.env) return instantiate(code, imports);
    wasm.instantiate = instantiate;
    const env = { ...imports.env };
    for (const [name, call] of Object.entries(env)) {
      if (typeof call !== "function" || HARMLESS.test(name)) continue;
      env[name] = (/** @type {number[]} */ ...values) => {
        if (name !== "__syscall_openat" || Number(values[2]) & OPENS_TO_WRITE) onReach();
        return call(...values);
      };
    }
    return instantiate(code, { ...imports, env, wasi_snapshot_preview1: env });
  };
  return () => wasm.instantiate === instantiate;
}

/**
 * Gives a function that puts Python back as it is now, or says that it cannot.
 * @type {(emscripten: any) => () => boolean}
 */
function rewinder(emscripten) {
  const { FS } = emscripten;
  const memory = emscripten.HEAPU8.slice();
  /** @type {{ flags: number }[]} */
  const streams = [...FS.streams];
  const flags = streams.map((stream) => stream?.flags);
  return () => {
    const isKept = (/** @type {{ flags: number }} */ stream, /** @type {number} */ fd) =>
      !stream || (FS.streams[fd] === stream && stream.flags === flags[fd]);
    if (!streams.every(isKept) || emscripten.HEAPU8.length > MAX_KEPT_BYTES) return false;
    for (const stream of FS.streams) if (stream && !streams.includes(stream)) FS.close(stream);
    emscripten.HEAPU8.fill(0, memory.length).set(memory);
    return true;
  };
}

async function main() {
  /** @type {"starting" | "clean" | "spent"} */
  let state = "starting";
  const isWatched = watchImports(() => {
    if (state !== "clean") return;
    state = "spent";
    // Whatever the job does from here on, this process can read no other.
    fs.closeSync(0);
  });
  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = require(join(pyodideFolder, "pyodide.js"));
  const pyodide = await loadPyodide({
    indexURL: pyodideFolder,
    jsglobals: Object.create(null),
    env: { PYTHONHASHSEED: "0" },
    fsInit: async (FS, { sitePackages }) =>
      FS.writeFile(`${sitePackages}/sitecustomize.py`, COMPILE_ONCE),
  });
  pyodide.setStdout({ write });
  pyodide.setStderr({ write });
  pyodide.setStdin({ stdin: () => null });
  pyodide.FS.mkdir("/harness");
  for (const name of fs.readdirSync(harnessFolder).filter((file) => file.endsWith(".py"))) {
    pyodide.FS.writeFile(`/harness/${name}`, fs.readFileSync(join(harnessFolder, name)));
  }
  // Through Python's C interface, as Pyodide's own keeps state in JavaScript.
  const emscripten = Reflect.get(pyodide, "_module");
  const run = (/** @type {string} */ code) =>
    emscripten._PyRun_SimpleString(emscripten.stringToNewUTF8(code));
  run("import gc, random, sys; sys.path.append('/harness'); from jobs import perform; gc.freeze()");
  const rewind = rewinder(emscripten);
  state = "clean";
  write(READY);
  for await (const line of createInterface({ input: process.stdin })) {
    // JSON's strings are also Python's.
    run(`random.seed(); perform(${JSON.stringify(line)})`);
    const { user, system } = process.cpuUsage();
    const isYoung = user + system < MAX_CPU_SECONDS * 1e6;
    if (!(state === "clean" && isWatched() && isYoung && rewind())) break;
    write(READY);
  }
  process.exit(0);
}

main().catch((error) => {
  write(Buffer.from(`${error}\n`));
  process.exit(1);
});
