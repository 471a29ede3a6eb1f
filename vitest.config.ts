import { defineConfig } from "vitest/config";

const WITH_MODEL = [
  "code",
  "embedder",
  "examples",
  "in-process",
  "lanes",
  "ollama",
  "research",
].map((name) => `test/full/${name}.test.ts`);

const NODE_ALONE = {
  testTimeout: 90_000,
  // They use no TLS, and reading extra certificates slows the start of every Node process.
  env: { NODE_EXTRA_CA_CERTS: "" },
  maxWorkers: "100%",
  sequence: { groupOrder: 1 },
};

export default defineConfig({
  test: {
    projects: [
      { test: { ...NODE_ALONE, name: "quick", include: ["src/**/*.test.ts", "test/*.test.ts"] } },
      // These start many processes, or wait for timeouts.
      { test: { ...NODE_ALONE, name: "slow", include: ["test/slow/*.test.ts"] } },
      {
        // Needs the services and tools that `.ci/run` installs. These tests mostly wait for them.
        test: {
          name: "full",
          include: ["test/full/*.test.ts"],
          exclude: WITH_MODEL,
          testTimeout: 420_000,
          hookTimeout: 420_000,
          maxWorkers: "100%",
          sequence: { groupOrder: 2 },
        },
      },
      {
        // A real model wants every core.
        test: {
          name: "models",
          include: WITH_MODEL,
          fileParallelism: false,
          testTimeout: 420_000,
          hookTimeout: 420_000,
          sequence: { groupOrder: 3 },
        },
      },
      {
        // Needs the public data of docs/benchmarks.md in $DATA, and ALFWorld's engine.
        test: { name: "data", include: ["test/data/*.test.ts"], testTimeout: 120_000 },
      },
    ],
  },
});
