import { RefreshCw } from "lucide-react";
import { useCall } from "../api";
import { Button, Callout, CopyButton, Dialog, Input, Loaded, moment } from "../kit";

const MARGIN = 4;

export function SignInDialog({ close }: { close(): void }) {
  const answer = useCall("sign_in_link", {});
  const renew = (
    <Button variant="ghost" icon={RefreshCw} busy={answer.loading} onClick={answer.reload}>
      New link
    </Button>
  );
  return (
    <Dialog
      size="sm"
      title="Add a device"
      description="Whoever opens this link is signed in as you."
      aside={renew}
      footer={<Button onClick={close}>Done</Button>}
      onClose={close}
    >
      <Loaded answer={answer} rows={5}>
        {(link) => (
          <>
            {link.public ? (
              <QrCode rows={link.qr} />
            ) : (
              <Callout>
                This link works in a browser on Lookout's own machine. For a phone, set a public address
                first: a QR code then shows here.
              </Callout>
            )}
            <div className="inline">
              <Input
                readOnly
                aria-label="Sign-in link"
                value={link.url}
                onFocus={(event) => event.target.select()}
              />
              <CopyButton text={link.url} label="Copy link" variant="secondary" />
            </div>
            <p className="field-hint">It works once, until {moment(link.expires)}.</p>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

/** Always dark on white, in either theme: many cameras read nothing else. */
function QrCode({ rows }: { rows: boolean[][] }) {
  const side = rows.length + 2 * MARGIN;
  const squares = rows.flatMap((row, y) =>
    row.map((dark, x) => (dark ? `M${x + MARGIN} ${y + MARGIN}h1v1h-1z` : "")),
  );
  return (
    <svg
      className="qr"
      role="img"
      aria-label="QR code of the link"
      viewBox={`0 0 ${side} ${side}`}
      width={240}
      height={240}
      shapeRendering="crispEdges"
    >
      <rect width={side} height={side} fill="#fff" />
      <path d={squares.join("")} fill="#000" />
    </svg>
  );
}
