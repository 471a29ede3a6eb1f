import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { toJson } from "../core/text.js";
import type { Snapshot } from "./protocol.js";

const ICON = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="5.5" fill="none" stroke="#5b5bd6" stroke-width="3" stroke-dasharray="28 7"/></svg>')}`;

/** The same path from `src/` and from `dist/`. */
const asset = (name: string): string =>
  readFileSync(new URL(`../../dist/viewer/page/${name}`, import.meta.url), "utf8");
const digestOf = (text: string): string =>
  `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** The whole page as one file. Its policy lets only our script run, and lets it reach no other host. */
export function pageDocument(snapshot?: Snapshot): string {
  const [script, style] = [asset("main.js"), asset("main.css")];
  const server = snapshot ? "'none'" : "'self'";
  const policy = `default-src 'none'; script-src ${digestOf(script)}; style-src ${digestOf(style)}; img-src data: ${snapshot ? "" : server}; frame-src ${server}; connect-src ${server}; base-uri 'none'; form-action 'none'`;
  const data = snapshot
    ? `<script type="application/json" id="snapshot">${toJson(snapshot).replaceAll("<", "\\u003c")}</script>`
    : "";
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="x-dns-prefetch-control" content="off">
<title>Reflexion</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body><noscript>This page needs JavaScript.</noscript><div id="app"></div>${data}<script>${script}</script></body>
</html>
`;
}
