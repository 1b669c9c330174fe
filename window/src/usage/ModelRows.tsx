/** A list of models that can be added to, thinned and, where order counts, reordered. */

import { ArrowUp, Plus, X } from "lucide-react";
import { useState } from "react";
import { Badge, Button, Card, IconButton, Popover, Row } from "../kit";
import { ModelList } from "../models/ModelPicker";
import { modelName, providerName, useModels } from "../models/models";
import { planWords } from "./words";
import "./usage.css";

const MOST_FALLBACKS = 4;

interface Props {
  models: string[];
  onChange(models: string[]): void;
  /** A list of fallbacks: ordered, and short. */
  ordered?: boolean;
  /** One that can't be removed. */
  own?: string | null;
}

export function ModelRows({ models, onChange, ordered, own }: Props) {
  const [adding, setAdding] = useState(false);
  const known = useModels().data?.models;
  function describe(model: string): string {
    const listed = known?.find((each) => each.model === model);
    return [providerName(model.split("/")[0] ?? ""), listed && planWords(listed)].filter(Boolean).join(" · ");
  }
  const add = (
    <Button icon={Plus} size="sm" className="list-add">
      Add a model
    </Button>
  );
  return (
    <>
      {models.length > 0 && (
        <Card>
          {models.map((model, at) => {
            const others = models.filter((each) => each !== model);
            return (
              <Row key={model} title={modelName(model)} description={describe(model)}>
                {ordered && at > 0 && (
                  <IconButton
                    icon={ArrowUp}
                    size="sm"
                    label={`Try ${modelName(model)} earlier`}
                    onClick={() => onChange(others.toSpliced(at - 1, 0, model))}
                  />
                )}
                {model === own ? (
                  <Badge>Its own</Badge>
                ) : (
                  <IconButton
                    icon={X}
                    size="sm"
                    label={`Remove ${modelName(model)}`}
                    onClick={() => onChange(others)}
                  />
                )}
              </Row>
            );
          })}
        </Card>
      )}
      {!(ordered && models.length >= MOST_FALLBACKS) && (
        <Popover
          label="Add a model"
          className="model-popover"
          trigger={add}
          open={adding}
          onOpenChange={setAdding}
        >
          <ModelList
            model={null}
            unset={false}
            focus="model"
            onChange={({ model }) => model && onChange([...new Set([...models, model])])}
            onPicked={() => setAdding(false)}
          />
        </Popover>
      )}
    </>
  );
}
