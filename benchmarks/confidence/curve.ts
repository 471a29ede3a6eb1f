// The README's picture of a stream.
import type { Delivery } from "./stream.js";

const WINDOW = 300;
const BOX = { left: 46, right: 560, top: 14, bottom: 204 };

/** Each point is a share of the tasks in the window before it. The colours read on white and on black. */
export function drawCurve(deliveries: readonly Delivery[]): string {
  const { left, right, top, bottom } = BOX;
  const x = (task: number): number =>
    Math.round(left + ((right - left) * task) / deliveries.length);
  const y = (share: number): number => Math.round(bottom - (bottom - top) * share);
  const line = (
    name: string,
    colour: string,
    holds: (each: Delivery) => boolean,
    nudge = 0,
  ): string => {
    const ends = [...deliveries.keys()].filter((at) => (deliveries.length - 1 - at) % 50 === 0);
    const points = ends.map((at) => {
      const some = deliveries.slice(Math.max(0, at + 1 - WINDOW), at + 1);
      return [x(at + 1), y(some.filter(holds).length / some.length)] as const;
    });
    return `<polyline fill="none" stroke="${colour}" stroke-width="2.5" points="${points.join(" ")}"/>
<text x="${right + 8}" y="${(points.at(-1)?.[1] ?? 0) + 4 + nudge}" fill="${colour}">${name}</text>`;
  };
  const grid = [0, 0.25, 0.5, 0.75, 1].map(
    (share) => `<path d="M${left} ${y(share)}H${right}" stroke="#888" stroke-opacity=".3"/>
<text x="${left - 6}" y="${y(share) + 4}" text-anchor="end">${100 * share}%</text>`,
  );
  const ticks = [...deliveries.keys()]
    .filter((at) => at % 1000 === 0)
    .map(
      (at) =>
        `<text x="${x(at)}" y="${bottom + 18}" text-anchor="middle">${at.toLocaleString("en-US")}</text>`,
    );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 244" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#7d8590">
<title>The shares of a stream's tasks that needed no person, that needed no model call, and that were delivered wrong</title>
${[...grid, ...ticks].join("\n")}
<text x="${(left + right) / 2}" y="${bottom + 36}" text-anchor="middle">messages so far</text>
${line("needed no person", "#2da44e", ({ isAlone }) => isAlone, -4)}
${line("needed no model call", "#3b82f6", ({ calls }) => calls === 0, 4)}
${line("delivered wrong", "#e5534b", ({ isAlone, isRight }) => isAlone && !isRight)}
</svg>
`;
}
