import { Button, Card, Group, Row, SettingsPage, Switch, usePhone, useStore } from "../kit";
import { sidebarNarrow, theme } from "../shell/looks";
import { showShortcuts } from "../shell/ShortcutSheet";

const THEMES = [
  { value: "system", label: "System", shows: ["light", "dark"] },
  { value: "light", label: "Light", shows: ["light"] },
  { value: "dark", label: "Dark", shows: ["dark"] },
] as const;

export function AppearancePage() {
  const chosen = useStore(theme);
  const narrow = useStore(sidebarNarrow);
  return (
    <SettingsPage title="Appearance" description="These hold for this device alone.">
      <Group title="Theme">
        <div className="themes">
          {THEMES.map(({ value, label, shows }) => (
            <button
              key={value}
              type="button"
              className="theme"
              aria-pressed={value === chosen}
              onClick={() => theme.set(value)}
            >
              <span className="theme-picture">
                {shows.map((scheme, at) => (
                  <Miniature key={scheme} scheme={scheme} side={at ? "xMax" : "xMin"} />
                ))}
              </span>
              {label}
            </button>
          ))}
        </div>
      </Group>
      {!usePhone() && (
        <Card>
          <Row title="Narrow sidebar" description="Only avatars. You can also drag its edge.">
            <Switch checked={narrow} onChange={sidebarNarrow.set} />
          </Row>
          <Row title="Keyboard shortcuts">
            <Button onClick={showShortcuts}>Show</Button>
          </Row>
        </Card>
      )}
    </SettingsPage>
  );
}

function Miniature({ scheme, side }: { scheme: string; side: string }) {
  return (
    <svg
      viewBox="0 0 120 80"
      preserveAspectRatio={`${side}YMid slice`}
      style={{ colorScheme: scheme }}
      aria-hidden="true"
    >
      <path d="M0 0h120v80H0z" fill="var(--bg)" />
      <path d="M0 0h34v80H0z" fill="var(--bg-sidebar)" />
      <g strokeLinecap="round">
        <path d="M8 12h18M8 21h13M8 30h16" stroke="var(--border-strong)" strokeWidth="3" />
        <path d="M80 18h26" stroke="var(--accent)" strokeWidth="9" />
        <path d="M48 35h42M48 48h26" stroke="var(--bg-active)" strokeWidth="9" />
      </g>
    </svg>
  );
}
