"""Skills and plugins on disk."""

import json


def write_skill(shelf, name, description="When it fits", body="Do it well."):
    (shelf / name).mkdir(parents=True, exist_ok=True)
    file = shelf / name / "SKILL.md"
    file.write_text(f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n")
    return file


def write_plugin(folder, connector=None, **manifest):
    """With the skill `triage` and, given its fields, the connector `docs`."""
    write_skill(folder / "skills", "triage", "Sort new issues", "Label each issue.")
    fields = {"name": "team-kit", "version": "1.0.0", "displayName": "Team kit", "skills": ["skills/triage"]}
    if connector:
        (folder / "connectors").mkdir(exist_ok=True)
        (folder / "connectors/docs.json").write_text(json.dumps(connector))
        fields["mcpServers"] = ["connectors/docs.json"]
    (folder / "plugin.json").write_text(json.dumps(fields | manifest, indent=2))
    return folder
