/** A bar for each day, stacked by group. Its x is in percent, so that it fits any width and its words keep their size. */

import { dayName } from "./words";

export interface Bar {
  day: string;
  /** One for each series, from the bottom. */
  values: number[];
}

interface Props {
  label: string;
  bars: Bar[];
  series: string[];
  inWords(value: number): string;
}

const HEIGHT = 150;
const TOP = 16;

/** A round number that is no less than `most`, and halves neatly. */
function ceiling(most: number): number {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 3, 4, 5, 6, 8].find((step) => step * power >= most) ?? 10);
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function Chart({ label, bars, series, inWords }: Props) {
  const top = ceiling(Math.max(...bars.map((bar) => sum(bar.values))) || 1);
  const y = (value: number) => TOP + HEIGHT * (1 - value / top);
  const slot = 100 / bars.length;
  const every = Math.ceil(bars.length / 4);
  return (
    <svg className="chart" role="img" aria-label={label} height={TOP + HEIGHT + 22}>
      {[0, top / 2, top].map((value) => (
        <g key={value}>
          <line x1="0" x2="100%" y1={y(value)} y2={y(value)} />
          <text x="-8" y={y(value) + 4} textAnchor="end">
            {inWords(value)}
          </text>
        </g>
      ))}
      {bars.map(({ day, values }, at) => (
        <g key={day} className="chart-day">
          <title>
            {[
              `${dayName(day)}: ${inWords(sum(values))}`,
              ...series.flatMap((name, index) => (values[index] ? `${name}: ${inWords(values[index])}` : [])),
            ].join("\n")}
          </title>
          <rect className="chart-slot" x={`${at * slot}%`} width={`${slot}%`} y={TOP} height={HEIGHT} />
          {series.map((name, index) => (
            <rect
              key={name}
              className={`series-${index}`}
              x={`${(at + 0.18) * slot}%`}
              width={`${slot * 0.64}%`}
              y={y(sum(values.slice(0, index + 1)))}
              height={(HEIGHT * (values[index] ?? 0)) / top}
            />
          ))}
          {(bars.length - 1 - at) % every === 0 && (
            <text x={`${(at + 0.5) * slot}%`} y={TOP + HEIGHT + 17} textAnchor="middle">
              {dayName(day)}
            </text>
          )}
        </g>
      ))}
    </svg>
  );
}
