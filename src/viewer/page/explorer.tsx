import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { dollars } from "../../bench/wording.js";
import type { Assumptions } from "../../measure/economics.js";
import { assumedCurve, type Curve, netValue, type Round } from "../../measure/net-value.js";
import { formatShare } from "../../present/words.js";
import { LineChart } from "./chart.js";
import { useTitle } from "./history.js";

const MOST_ROUNDS = 100;

export const USUAL: Assumptions = { start: 0.6, closes: 0.35, roundCost: 0.0216, value: 1 };

/** Sliders for money are logarithmic, between the powers of ten in `powers`. */
const SLIDERS: { name: Exclude<keyof Assumptions, "rounds">; label: string; powers?: number[] }[] =
  [
    { name: "start", label: "Starting quality" },
    { name: "closes", label: "Critic's effectiveness" },
    { name: "roundCost", label: "Cost per round", powers: [-4, 1] },
    { name: "value", label: "Value of a result", powers: [-3, 3] },
  ];

interface Props {
  preset: Assumptions;
  /** A bench's rounds. They hold until the quality or the effectiveness is changed. */
  measured?: Curve;
  note: string;
}

export function Explorer({ preset, measured, note }: Props): JSX.Element {
  const [given, setGiven] = useState(preset);
  /** What is being typed, which may not be a number yet. */
  const [typed, setTyped] = useState<{
    name: string;
    text: string;
    before: number;
    isValid: boolean;
  }>();
  const isMeasured = measured && given.start === preset.start && given.closes === preset.closes;
  const curve = isMeasured
    ? measured.map(({ quality, cost }) => ({
        quality,
        cost: (cost * given.roundCost) / preset.roundCost,
      }))
    : assumedCurve(given.start, given.closes, given.roundCost, MOST_ROUNDS);
  const { peak, rounds } = netValue(curve, given.value);
  const best = rounds[peak - 1] as Round;
  const points = rounds
    .slice(0, Math.max(8, peak + 3))
    .map(({ round, net }) => ({ x: round, y: net, tone: round === peak ? "passed" : undefined }));
  return (
    <div class="explorer">
      <div>
        {SLIDERS.map(({ name, label, powers }) => {
          const shown = (powers ? dollars : formatShare)(given[name]);
          const slide = (to: number): void => {
            setTyped(undefined);
            setGiven({ ...given, [name]: powers ? Number((10 ** to).toPrecision(2)) : to });
          };
          const scale = powers ? 1 : 100;
          const type = ({ value: text, valueAsNumber, validity }: HTMLInputElement): void => {
            const before = typed?.name === name ? typed.before : given[name];
            setTyped({ name, text, before, isValid: validity.valid });
            // On the way to 150, 15 was typed, and must not stay.
            setGiven({ ...given, [name]: validity.valid ? valueAsNumber / scale : before });
          };
          return (
            <div key={name} class="slider">
              <span>
                {label}
                <span class="end">{powers && "$"}</span>
                <input
                  type="number"
                  aria-label={`${powers ? "Dollars" : "Percent"}: ${label.toLowerCase()}`}
                  required
                  min={0}
                  max={powers ? undefined : 100}
                  step="any"
                  value={
                    typed?.name === name ? typed.text : Number((given[name] * scale).toPrecision(4))
                  }
                  onInput={(event) => type(event.currentTarget)}
                  onBlur={() => typed?.isValid && setTyped(undefined)}
                />
                {!powers && "%"}
              </span>
              {typed?.name === name && !typed.isValid && (
                <p class="notice" role="alert">
                  Give {powers ? "an amount from 0" : "a number from 0 to 100"}. Until then, {shown}{" "}
                  holds.
                </p>
              )}
              <input
                type="range"
                aria-label={label}
                aria-valuetext={shown}
                min={powers?.[0] ?? 0}
                max={powers?.[1] ?? 1}
                step={powers ? 0.05 : 0.01}
                value={powers ? Math.log10(given[name]) : given[name]}
                onInput={(event) => slide(event.currentTarget.valueAsNumber)}
              />
            </div>
          );
        })}
        <p class="muted">
          Effectiveness is the share of the remaining gap that a round closes. {note}
        </p>
      </div>
      <div>
        <p class="lead" role="status">
          <strong>
            Net value peaks at round {peak}
            {peak === MOST_ROUNDS && " or later"}
          </strong>
          : {dollars(best.net)} a task, at {formatShare(best.quality)} quality.
        </p>
        <p class="muted">
          {isMeasured
            ? "From the rounds that were measured."
            : "Assumed, not measured: real rounds close less and less."}{" "}
          {measured && !isMeasured && (
            <button
              type="button"
              onClick={() => {
                setTyped(undefined);
                setGiven({ ...given, start: preset.start, closes: preset.closes });
              }}
            >
              Back to the measured rounds
            </button>
          )}
        </p>
        <LineChart
          label="Net value by round"
          series={[{ name: "Net value", points }]}
          x={{ title: "Round", min: 1, whole: true }}
          y={{ format: (amount) => `$${Number(amount.toPrecision(3))}` }}
        />
      </div>
    </div>
  );
}

export function EconomicsPage(): JSX.Element {
  useTitle("Economics");
  return (
    <>
      <h1>When should a run stop?</h1>
      <section class="card">
        <Explorer preset={USUAL} note="A bench's page sets these from what it measured." />
      </section>
    </>
  );
}
