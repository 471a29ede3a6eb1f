import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { detectModel, equals, solve } from "reflexion-ts";
import { traceEvents } from "reflexion-ts/otel";

// In a service, the global provider that you already have is used: just `traceEvents()`.
const exporter = new InMemorySpanExporter();
const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });

const result = await solve("What is the capital of France? Give its name alone.", {
  model: process.env.REFLEXION_MODEL ?? (await detectModel()).model,
  critic: equals("Paris", { normalise: true }),
  budget: { trials: 2 },
  seed: 1,
  onEvent: traceEvents({ tracer: provider.getTracer("example") }),
});
console.log(`${result.status}: ${result.output}`);
for (const { name, attributes } of exporter.getFinishedSpans()) console.log(name, attributes);
