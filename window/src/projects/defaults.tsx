import { call, type Project } from "../api";
import { attempt, Row, Select } from "../kit";
import { ModelPicker } from "../models/ModelPicker";
import { MODES } from "../models/modes";

export function ModelRow({ project: { project, model, effort } }: { project: Project }) {
  return (
    <Row title="Model and effort">
      <ModelPicker
        model={model}
        effort={effort}
        onChange={(choice) => attempt(call("configure_project", { project, ...choice }))}
      />
    </Row>
  );
}

export function ModeRow({ project }: { project: Project }) {
  const value = project.mode ?? "auto";
  return (
    <Row title="Mode" description={MODES.find((mode) => mode.value === value)?.description}>
      <Select
        value={value}
        options={MODES}
        onChange={(mode) => attempt(call("configure_project", { project: project.project, mode }))}
      />
    </Row>
  );
}
