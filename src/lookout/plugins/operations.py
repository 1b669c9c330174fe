"""Installing, switching and uninstalling plugins."""

import asyncio
import posixpath
from typing import Literal

from pydantic import Field

from lookout.connectors.connector import Connector
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.plugins.bundle import Bundle, read_bundle
from lookout.plugins.copies import Copies
from lookout.plugins.manifest import Manifest
from lookout.plugins.records import BROWSER, Plugins, Record
from lookout.projects.places import full_path
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class FromFolder(Input):
    folder: str = Field(description="The full path, on the host, of the folder that holds plugin.json.")


class OnePlugin(Input):
    name: str


class SetPlugin(OnePlugin):
    on: bool


class Brought(Shape):
    id: str
    name: str
    address: str = Field(description="The exact URL or command line.")


class Plugin(Shape):
    name: str
    version: str
    display_name: str
    description: str
    on: bool
    state: Literal["built_in", "installed", "missing", "broken"] = Field(
        description="`missing`: it is on your list, and this machine has no copy."
    )
    error: str | None = None
    author: str = ""
    license: str = ""
    homepage: str = ""
    skills: list[str] = Field(default_factory=list)
    connectors: list[Brought] = Field(default_factory=list)


class PluginList(Shape):
    plugins: list[Plugin]


class Installed(Plugin):
    replaces: str | None = Field(description="The version that this machine had.")


class PluginOperations:
    def __init__(self, plugins: Plugins, copies: Copies) -> None:
        self._plugins = plugins
        self._copies = copies

    @operation(YOU_AND_APPS, reads=True)
    def plugins(self, caller: Caller, given: Input) -> PluginList:
        """Your plugins, after the built-in Browser."""
        return PluginList(plugins=[self._listed(each) for each in self._plugins.all().values()])

    @operation(ONLY_YOU, reads=True)
    async def preview_plugin(self, caller: Caller, given: FromFolder) -> Installed:
        """Check a plugin's folder, and say what installing it would bring."""
        return self._installed((await _read(given.folder)).manifest)

    @operation(ONLY_YOU)
    async def install_plugin(self, caller: Caller, given: FromFolder) -> Commit[Installed]:
        """Copy a plugin from its folder, or update the one of that name. If a check fails, nothing changes."""
        bundle = await _read(given.folder)
        draft = await asyncio.to_thread(self._copies.draft, bundle)

        def commit() -> Installed:
            installed = self._installed(bundle.manifest)
            self._plugins.install(bundle.manifest, draft)
            return installed

        return commit

    @operation(ONLY_YOU)
    def set_plugin(self, caller: Caller, given: SetPlugin) -> Plugin:
        """Turn all of a plugin's skills and connectors on or off."""
        self._plugins.put(record := self._get(given.name).model_copy(update={"enabled": given.on}))
        return self._listed(record)

    @operation(ONLY_YOU)
    def uninstall_plugin(self, caller: Caller, given: OnePlugin) -> Done:
        """Remove a plugin, with its skills, its connectors and their keys. The folder that it came from stays."""
        if (name := self._get(given.name).name) == BROWSER.name:
            raise Refusal(
                "built_in", "Browser is built in, so it can't be uninstalled.", "Turn it off instead."
            )
        self._plugins.remove(name)
        return Done()

    def _get(self, name: str) -> Record:
        if record := self._plugins.all().get(name.lower()):
            return record
        names = ", ".join(self._plugins.all())
        raise Refusal(
            "unknown_plugin", f"There is no plugin called {name[:100]!r}.", f"Give one of: {names}."
        )

    def _listed(self, record: Record) -> Plugin:
        known = record.model_dump(exclude={"enabled"}, by_alias=False) | {"on": record.enabled}
        if record.name == BROWSER.name:
            return Plugin(**known, state="built_in")
        manifest = self._copies.manifest(record.name, afresh=True)
        if isinstance(manifest, Manifest):
            return _shown(manifest, record.enabled).model_copy(update={"name": record.name})
        return Plugin(
            **known, state="broken" if manifest else "missing", error=manifest.message if manifest else None
        )

    def _installed(self, manifest: Manifest) -> Installed:
        before = self._plugins.all().get(manifest.name)
        here = self._copies.manifest(manifest.name, afresh=True) if before else None
        plugin = _shown(manifest, before.enabled if before else manifest.enabled_by_default)
        return Installed(**dict(plugin), replaces=here.version if isinstance(here, Manifest) else None)


async def _read(folder: str) -> Bundle:
    bundle = await asyncio.to_thread(read_bundle, full_path(folder))
    if BROWSER.name in (bundle.manifest.name, bundle.manifest.display_name.casefold()):
        raise Refusal(
            "name_taken",
            "Browser is the name of a built-in plugin.",
            "Give yours another name in plugin.json.",
        )
    return bundle


def _shown(manifest: Manifest, on: bool) -> Plugin:
    return Plugin(
        name=manifest.name,
        version=manifest.version,
        display_name=manifest.display_name,
        description=manifest.description,
        on=on,
        state="installed",
        author=manifest.author,
        license=manifest.license,
        homepage=manifest.homepage,
        skills=[posixpath.basename(path) for path in manifest.skills],
        connectors=[
            Brought(
                id=each.id,
                name=each.name,
                address=Connector("", each.id, each.name, "plugin", each.entry).address,
            )
            for each in manifest.servers
        ],
    )
