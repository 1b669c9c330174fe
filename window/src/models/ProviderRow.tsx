import { KeyRound, Server } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, Row, Words } from "../kit";
import { type Models, providerName } from "./models";

export function countOf(models: number): string {
  return models === 1 ? "1 model" : `${models || "No"} models`;
}

interface Props {
  provider: Models["providers"][number];
  models: Models["models"];
  children?: ReactNode;
}

export function ProviderRow({ provider, models, children }: Props) {
  const { name, error, source, hasKey, baseUrl } = provider;
  const where = source === "environment" ? "Found in the environment" : baseUrl;
  const count = countOf(models.filter((model) => model.provider === name).length);
  return (
    <Row
      icon={hasKey ? KeyRound : Server}
      title={
        <>
          {providerName(name)}
          <Badge tone={error ? "danger" : "success"}>{error ? "Not working" : "Connected"}</Badge>
        </>
      }
      description={error ? <Words text={`${error.message} ${error.next}`} /> : `${where} · ${count}`}
    >
      {children}
    </Row>
  );
}
