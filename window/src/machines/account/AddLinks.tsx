import { useEffect } from "react";
import { watch } from "../../api";
import { openDialog } from "../../kit";
import { later } from "../../shell/later";

const RequestDialog = later(() => import("./Request"), "RequestDialog");
const showing = new Set<string>();

/** Shows a machine's request to join when an app asks for that. */
export function AddLinks() {
  useEffect(() => watch("watch_add_links", {}, { onEvent: ({ show }) => show && open(show) }), []);
  return null;
}

function open(request: string) {
  if (showing.has(request)) return;
  showing.add(request);
  openDialog((close) => (
    <RequestDialog
      request={request}
      close={() => {
        showing.delete(request);
        close();
      }}
    />
  ));
}
