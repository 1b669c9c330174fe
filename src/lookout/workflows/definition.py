"""A workflow as its file gives it: steps, what each needs, and the `{{references}}` in their prompts."""

import difflib
import json
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from lookout.projects.files import Written, read_written
from lookout.projects.projects import Project
from lookout.system.errors import Refusal, explain
from lookout.system.paths import inside
from lookout.system.shapes import Json
from lookout.system.text import head_and_tail

MOST_STEPS, MOST_ITEMS = 50, 100
LONGEST_RESULT = 40_000
"""Characters of one step's result in another's prompt."""
_NAME = r"[^\W\d][\w-]*"
_PATH = rf"{_NAME}(?:\.[\w-]+)*"
_REFERENCE = re.compile(rf"(?<!\$)\{{\{{\s*({_PATH})\s*\}}\}}")
_GIVEN = ("input", "item")


def _joined(value: object) -> object:
    return (
        "\n".join(value)
        if isinstance(value, list) and all(isinstance(line, str) for line in value)
        else value
    )


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _bare(value: object) -> object:
    return value.strip("{} ") if isinstance(value, str) else value


class Step(Written):
    id: str = Field(max_length=40)
    prompt: Annotated[str, BeforeValidator(_joined)]
    needs: Annotated[list[str], BeforeValidator(_listed)] = Field(default_factory=list)
    model: str | None = None
    worktree: bool = False
    result: Json | None = None
    """A JSON Schema for its answer."""
    each: Annotated[Any, BeforeValidator(_bare)] = None
    """A list, or the path of one in an earlier step's result: a subagent runs for each item."""

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if not re.fullmatch(_NAME, self.id) or self.id in _GIVEN:
            raise ValueError(f"{self.id!r} can't be an id: use one word, other than input or item", self.id)
        if not self.prompt.strip():
            raise ValueError(f"the prompt of {self.id} is empty", self.id)
        if not (self.each is None or isinstance(self.each, list) or re.fullmatch(_PATH, str(self.each))):
            raise ValueError(
                'each must be a list, or name one in a step\'s result, such as "find.files"', "each"
            )
        if isinstance(self.each, list) and len(self.each) > MOST_ITEMS:
            raise ValueError(f"each has more than {MOST_ITEMS} items", "each")
        if self.each is None and "item" in self.references:
            raise ValueError(f"{self.id} uses {{{{item}}}} but has no each", self.id)
        return self

    @property
    def references(self) -> list[str]:
        return [path.partition(".")[0] for path in _REFERENCE.findall(self.prompt)]

    @property
    def source(self) -> list[str]:
        return [self.each.partition(".")[0]] if isinstance(self.each, str) else []


class Workflow(Written):
    description: str = Field("", max_length=500)
    model: str | None = None
    parallel: int = Field(4, ge=1, le=16)
    """How many subagents run at once."""
    steps: list[Step]

    @model_validator(mode="after")
    def _is_a_graph(self) -> Self:
        ids = [step.id for step in self.steps]
        if not 0 < len(ids) <= MOST_STEPS:
            raise ValueError(f"a workflow has 1 to {MOST_STEPS} steps, and this has {len(ids)}", "steps")
        for step in self.steps:
            if ids.count(step.id) > 1:
                raise ValueError(f"two steps are called {step.id}", step.id)
            for name in dict.fromkeys([*step.needs, *step.source, *step.references]):
                near = difflib.get_close_matches(name[:80], [*ids, *_GIVEN], n=1, cutoff=0.75)
                # Braces round a word like no step's name are the prompt's own text.
                if name not in ids and (name in step.needs + step.source or (near and name not in _GIVEN)):
                    hint = f"did you mean {near[0]}" if near else f"the steps are {', '.join(ids)}"
                    raise ValueError(f"{step.id} needs {name[:80]!r}, which is not a step ({hint})", step.id)
        try:
            TopologicalSorter({step.id: self.needs_of(step) for step in self.steps}).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            raise ValueError(f"its steps form a cycle: {' needs '.join(cycle)}", cycle[0]) from None
        return self

    def needs_of(self, step: Step) -> list[str]:
        """A step needs whatever it refers to, listed or not."""
        ids = {each.id for each in self.steps}
        return [name for name in dict.fromkeys([*step.needs, *step.source, *step.references]) if name in ids]

    def items_of(self, step: Step, results: Json) -> list[Any]:
        """One for each subagent of the step."""
        items = (
            _at(step.each, results)
            if isinstance(step.each, str)
            else [None]
            if step.each is None
            else step.each
        )
        if not isinstance(items, list):
            next = "Give the step that makes it a `result` schema with a list there."
            raise Refusal(
                "not_a_list", f"{step.each} is not a list, so {step.id} can't run for each item.", next
            )
        if len(items) > MOST_ITEMS:
            cause = f"{step.each} has {len(items):,} items, and a step runs for at most {MOST_ITEMS}."
            raise Refusal("too_many_items", cause, "Have the step that makes it group them.")
        return items

    def prompt_of(self, step: Step, results: Json, input: str, item: object) -> str:
        """References are filled in one pass, so that a result is never read as one. What the step is given and
        doesn't place is added at the end."""
        given = results | {"input": input, "item": item}

        def fill(match: re.Match[str]) -> str:
            return as_text(_at(match[1], given)) if match[1].partition(".")[0] in given else match[0]

        parts, placed = [_REFERENCE.sub(fill, step.prompt)], step.references + step.source
        if step.each is not None and "item" not in placed:
            parts.append(f"Your item:\n{as_text(item)}")
        if input and not any("input" in each.references for each in self.steps):
            parts.append(f"This run was started with:\n{input}")
        parts += [
            f"The result of the step {name}:\n{as_text(results[name])}"
            for name in step.needs
            if name not in placed
        ]
        return "\n\n".join(parts)


def as_text(value: object) -> str:
    return head_and_tail(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), LONGEST_RESULT
    )


def _at(path: str, values: Json) -> Any:
    found: Any = values
    for key in path.split("."):
        if isinstance(found, dict) and key in found:
            found = found[key]
        elif isinstance(found, list) and key.isdecimal() and int(key) < len(found):
            found = found[int(key)]
        else:
            next = "Give the step that makes it a `result` schema that requires that field."
            raise Refusal("missing_field", f"{path} names nothing: there is no {key!r} there.", next)
    return found


def folder_of(project: Project) -> Path:
    return inside(project.folder, ".lookout", "workflows")


def files_of(project: Project) -> dict[str, Path]:
    """Each workflow's file, by its name."""
    try:
        paths = sorted(folder_of(project).iterdir())
    except OSError:
        return {}
    return {
        path.stem: path
        for path in paths
        if path.suffix.lower() in (".json", ".jsonc") and path.name[0] != "."
    }


def name_in(project: Project, named: str) -> str:
    names = list(files_of(project))
    wanted = named.strip().casefold().removesuffix(".json")
    if (
        found := named
        if named in names
        else next((name for name in names if name.casefold() == wanted), None)
    ):
        return found
    next_move = (
        f"Its workflows are: {', '.join(names[:20])}." if names else f"Save one in {folder_of(project)}."
    )
    raise Refusal("unknown_workflow", f"{project.name} has no workflow called {named[:100]!r}.", next_move)


def read(project: Project, name: str) -> Workflow:
    try:
        return read_written(Workflow, files_of(project)[name_in(project, name)])
    except OSError as error:
        raise explain(error) from None
