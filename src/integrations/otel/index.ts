export { type TraceOptions, traceEvents } from "./spans.js";
