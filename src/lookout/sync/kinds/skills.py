"""Which of your skills are off, and the list of plugins. The files of both stay on each machine."""

from lookout.plugins.records import BROWSER, Plugins, Record
from lookout.skills.switches import Switches
from lookout.sync.kind import Kind

_OFF = "off"


class SkillSwitches(Kind):
    name = page = "skills"
    changes = ("skills",)

    def __init__(self, switches: Switches) -> None:
        self._switches = switches

    async def all(self) -> dict[str, str]:
        return {name: _OFF for _, name in self._switches.off()}

    def get(self, name: str) -> str | None:
        return _OFF if ("everywhere", name) in self._switches.off() else None

    def put(self, name: str, value: str | None) -> None:
        self._switches.set(name, on=value is None)

    def title(self, name: str) -> str:
        return f"The skill {name}"


class PluginList(Kind):
    name = page = "plugins"
    changes = ("plugins",)

    def __init__(self, plugins: Plugins) -> None:
        self._plugins = plugins

    async def all(self) -> dict[str, str | None]:
        return {name: self.get(name) for name in self._plugins.all()}

    def get(self, name: str) -> str | None:
        record = self._plugins.all().get(name)
        return None if record is None or record == BROWSER else record.model_dump_json()

    def put(self, name: str, value: str | None) -> None:
        if value:
            self._plugins.put(Record.model_validate_json(value))
        elif name == BROWSER.name:
            self._plugins.put(BROWSER)
        else:
            self._plugins.remove(name)

    def title(self, name: str) -> str:
        return f"The plugin {name}"

    def show(self, value: str) -> str:
        record = Record.model_validate_json(value)
        return f"{record.display_name} {record.version}\n{record.description}\n{'On' if record.enabled else 'Off'}"
