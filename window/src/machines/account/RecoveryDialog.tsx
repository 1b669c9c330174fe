import { useCall } from "../../api";
import { Button, Dialog, Loaded, openDialog } from "../../kit";
import { Copyable } from "./Copyable";

export const showRecoveryKey = () => openDialog((close) => <RecoveryDialog close={close} />);

function RecoveryDialog({ close }: { close(): void }) {
  return (
    <Dialog
      size="sm"
      title="Recovery key"
      description="Keep it in a password manager, apart from your exports. Whoever has both can read them."
      footer={<Button onClick={close}>Done</Button>}
      onClose={close}
    >
      <Loaded answer={useCall("recovery_key", {})} rows={2}>
        {({ recoveryKey }) => <Copyable text={recoveryKey} label="Copy the recovery key" />}
      </Loaded>
    </Dialog>
  );
}
