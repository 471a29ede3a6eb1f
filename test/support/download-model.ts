import { locate } from "../../src/models/local/locate.js";
import { CAPABLE } from "./real-models.js";

await locate(CAPABLE, { signal: new AbortController().signal });
