import type { Move } from "../core/move.js";
import type { Stop } from "../core/strategy.js";
import { auto } from "./auto.js";
import type { Strategy, StrategyInput } from "./strategy.js";

export const STRATEGIES = {
  auto,
  single: (): Stop => ({ stop: "max-trials" }),
  retry: ({ trials }: StrategyInput): Move => ({
    show: [],
    temperature: [0.5, 0.8][trials.length - 1] ?? 1,
    allowRepeat: true,
  }),
  "last-attempt": (): Move => ({ show: ["last-attempt", "feedback"] }),
  reflexion: (): Move => ({ show: ["reflections"] }),
  "last-attempt-and-reflexion": (): Move => ({ show: ["last-attempt", "feedback", "reflections"] }),
} satisfies Record<string, Strategy>;

export type StrategyName = keyof typeof STRATEGIES;

export function strategyOf(given: StrategyName | Strategy): Strategy {
  return typeof given === "string" ? STRATEGIES[given] : given;
}
