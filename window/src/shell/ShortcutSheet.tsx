import { Dialog, Kbd, openDialog } from "../kit";
import { SHORTCUTS } from "./shortcuts";

export function showShortcuts(): void {
  const all = Object.values(SHORTCUTS);
  openDialog((close) => (
    <Dialog title="Keyboard shortcuts" size="lg" onClose={close}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keyboard can scroll it */}
      <div className="shortcuts" tabIndex={0}>
        {[...new Set(all.map((each) => each.group))].map((group) => (
          <section key={group}>
            <h3>{group}</h3>
            <dl>
              {all
                .filter((each) => each.group === group)
                .map(({ keys, label }) => (
                  <div key={keys}>
                    <dt>{label}</dt>
                    <dd>
                      <Kbd keys={keys} />
                    </dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  ));
}
