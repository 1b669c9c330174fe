import { Suspense } from "react";
import { useSidebar } from "../api";
import { Dialogs, Loading, Toasts, TooltipProvider } from "../kit";
import { Screens } from "./screens";

export function App() {
  const { loaded } = useSidebar();
  return (
    <TooltipProvider delayDuration={500}>
      <div className="shell">
        <main className="screen">
          <Suspense fallback={<Loading />}>{loaded ? <Screens /> : <Loading />}</Suspense>
        </main>
      </div>
      <Dialogs />
      <Toasts />
    </TooltipProvider>
  );
}
