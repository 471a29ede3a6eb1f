// One contender in a process of its own: client.js LOOP WARM_UP RUNS CONCURRENCY.
const [file = "", ...counts] = process.argv.slice(2);
const [warmUp = 0, runs = 0, concurrency = 1] = counts.map(Number);

const importedAt = performance.timeOrigin + performance.now();
const { reflexion } = await import(file);

let started = 0;
async function until(total: number): Promise<void> {
  while (started < total) {
    const id = `${++started}`;
    const { answer, score } = await reflexion(
      `Write a short report on topic ${id}.`,
      undefined,
      id,
    );
    if (score !== 9 || !answer.startsWith("ANSWER-3"))
      throw new Error(`Run ${id} ended with ${score}: ${answer}`);
  }
}

await until(warmUp);
const [cpuBefore, startedAt] = [process.cpuUsage(), performance.now()];
await Promise.all(Array.from({ length: concurrency }, () => until(warmUp + runs)));
const { user, system } = process.cpuUsage(cpuBefore);
const megabytes = process.resourceUsage().maxRSS / 1024;
console.log(
  JSON.stringify({
    importedAt,
    cpuMs: (user + system) / 1000,
    wallMs: performance.now() - startedAt,
    megabytes,
  }),
);
process.exit();

export {};
