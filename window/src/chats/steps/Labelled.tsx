/** Any value, as labelled text rather than JSON. */

import type { Values } from "../log/turns";
import { label } from "../words";

export function Labelled({ values, except = [] }: { values: Values; except?: string[] }) {
  const shown = Object.entries(values).filter(([name, value]) => value != null && !except.includes(name));
  if (!shown.length) return null;
  return (
    <dl className="labelled">
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt>{label(name)}</dt>
          <dd>
            <Value value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Value({ value }: { value: unknown }) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (value === null || value === "") return "None";
  if (typeof value !== "object") return String(value);
  if (!Object.keys(value).length) return "None";
  if (!Array.isArray(value)) return <Labelled values={value as Values} />;
  return (
    <ul>
      {value.map((each, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes
        <li key={index}>
          <Value value={each} />
        </li>
      ))}
    </ul>
  );
}
