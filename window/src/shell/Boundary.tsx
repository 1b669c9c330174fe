import { RefreshCw, TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button, Empty } from "../kit";
import { TopBar } from "./TopBar";

interface Props {
  /** The screen is tried again when this changes. */
  address?: string;
  children: ReactNode;
}

/** Keeps a screen that can't be drawn, or whose code can't be fetched, from blanking the window. */
export class Boundary extends Component<Props, { broken: boolean }> {
  override state = { broken: false };

  static getDerivedStateFromError() {
    return { broken: true };
  }

  override componentDidUpdate(before: Props) {
    if (this.state.broken && before.address !== this.props.address) this.setState({ broken: false });
  }

  override render() {
    if (!this.state.broken) return this.props.children;
    const reload = (
      <Button icon={RefreshCw} onClick={() => location.reload()}>
        Reload
      </Button>
    );
    return (
      <>
        <TopBar>
          <h1>Lookout</h1>
        </TopBar>
        <Empty icon={TriangleAlert} title="This screen couldn't be shown" action={reload}>
          Lookout may have been updated since the page was opened. Your agents aren't affected.
        </Empty>
      </>
    );
  }
}
