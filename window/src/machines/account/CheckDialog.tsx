import { CircleAlert, CircleCheck, CircleX } from "lucide-react";
import { useCall } from "../../api";
import { Badge, Button, Card, Dialog, Loaded, Row, Words } from "../../kit";

const ICONS = { ok: CircleCheck, warning: CircleAlert, problem: CircleX };

/** What `doctor` finds on one machine. */
export function CheckDialog({ machine, name, close }: { machine: string; name: string; close(): void }) {
  const answer = useCall("doctor", { machine });
  const again = (
    <Button variant="ghost" busy={answer.loading} onClick={answer.reload}>
      Check again
    </Button>
  );
  return (
    <Dialog
      title={`Check ${name}`}
      aside={again}
      footer={<Button onClick={close}>Done</Button>}
      onClose={close}
    >
      <Loaded answer={answer} rows={5}>
        {({ findings }) => (
          <Card>
            {findings.map(({ name, state, message, next }) => (
              <Row
                key={name + message}
                icon={ICONS[state]}
                title={name}
                description={<Words text={`${message} ${next ?? ""}`} />}
              >
                {state === "warning" && <Badge tone="warning">Warning</Badge>}
                {state === "problem" && <Badge tone="danger">Problem</Badge>}
              </Row>
            ))}
          </Card>
        )}
      </Loaded>
    </Dialog>
  );
}
