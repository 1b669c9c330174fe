import { link, reconnect } from "../api/watch";
import { Button, Spinner, useStore } from "../kit";

export function LinkNotice() {
  return (
    <div role="status" aria-live="polite">
      {useStore(link) === "down" && (
        <div className="link-notice">
          <Spinner size={14} />
          Reconnecting to Lookout
          <Button variant="ghost" size="sm" onClick={reconnect}>
            Try now
          </Button>
        </div>
      )}
    </div>
  );
}
