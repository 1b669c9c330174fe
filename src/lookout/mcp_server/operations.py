"""The user's say over apps: who gets in, with which tools."""

from urllib.parse import urlsplit

from pydantic import Field

from lookout.mcp_server.apps import App, AppAction, Apps
from lookout.mcp_server.catalogue import GROUPS, PREFIX
from lookout.mcp_server.consent import Consents
from lookout.mcp_server.gateway import offer_of
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Done, Input, operation
from lookout.store.address import LOCAL_ADDRESS, PUBLIC_ADDRESS
from lookout.store.settings import Settings
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class OfferedTool(Shape):
    tool: str
    line: str


class ToolGroup(Shape):
    title: str
    tools: list[OfferedTool]


class AppAccess(Shape):
    server_url: str = Field(description="For an app on this machine.")
    public_server_url: str | None = Field(description="For an app elsewhere, once there is a public address.")
    apps: list[App]
    groups: list[ToolGroup]


class OneApp(Input):
    app: str = Field(description="The app's name or id.")


class ConfigureApp(OneApp):
    turn_off: list[str] = Field(default_factory=list, max_length=500, description="Tools, by name.")
    turn_on: list[str] = Field(default_factory=list, max_length=500)
    adds_projects: bool | None = Field(None, description="Let it add a folder or a clone as a project.")
    restore: bool = Field(False, description="Let a revoked `stdio` app in again.")


class ListAppActions(Input):
    name: str | None = Field(None, description="Only the app of this name, even if it was revoked.")
    limit: int = Field(50, ge=1, le=5000)


class AppActions(Shape):
    actions: list[AppAction] = Field(description="Newest first.")


class OneAppRequest(Input):
    request: str = Field(description="The end of the consent page's address.")


class AppRequest(Shape):
    name: str = Field(description="What the app calls itself. Nothing proves it.")
    publisher: str | None = Field(description="The site that serves its metadata document, if it has one.")
    returns_to: str = Field(description="The site or the scheme that is given the access.")
    local: bool = Field(description="That is a program on the browser's own computer.")
    known: App | None = Field(description="Set if it has signed in before.")


class AnswerAppRequest(OneAppRequest):
    allow: bool
    adds_projects: bool = False


class WayBack(Shape):
    redirect: str = Field(description="Where the browser goes next.")


class AppOperations:
    def __init__(self, settings: Settings, apps: Apps, consents: Consents) -> None:
        self._settings = settings
        self._apps = apps
        self._consents = consents

    @operation(ONLY_YOU, reads=True)
    def apps(self, caller: Caller, given: Input) -> AppAccess:
        """The MCP server's address, the apps that use it, and the tools that they can be given."""
        public = self._settings.get(PUBLIC_ADDRESS)
        return AppAccess(
            server_url=f"{self._settings.get(LOCAL_ADDRESS, '')}/mcp",
            public_server_url=public and f"{public}/mcp",
            apps=self._apps.all(),
            groups=[
                ToolGroup(title=title, tools=[OfferedTool(tool=each.tool, line=each.line) for each in offers])
                for title, offers in GROUPS.items()
            ],
        )

    @operation(ONLY_YOU)
    def configure_app(self, caller: Caller, given: ConfigureApp) -> App:
        """Turn an app's tools off or on, or let it add projects. It holds at once."""
        app = self._apps.get(given.app)
        changes: dict[str, object] = {"revoked": False} if given.restore else {}
        changes["tools_off"] = sorted((set(app.tools_off) - _tools(given.turn_on)) | _tools(given.turn_off))
        if given.adds_projects is not None:
            changes["adds_projects"] = given.adds_projects
        if app.revoked and not given.restore:
            raise Refusal("revoked", f"{app.name} is revoked.", "Restore it first.")
        return self._apps.change(app, **changes)

    @operation(ONLY_YOU)
    def revoke_app(self, caller: Caller, given: OneApp) -> Done:
        """Cut an app off at once, even in the middle of a call. The chats that it started go on."""
        self._apps.revoke(self._apps.get(given.app))
        return Done()

    @operation(ONLY_YOU, reads=True)
    def app_actions(self, caller: Caller, given: ListAppActions) -> AppActions:
        """What apps have changed, or tried to. Reads are not recorded."""
        return AppActions(actions=self._apps.actions(given.name, given.limit))

    @operation(ONLY_YOU, reads=True)
    def app_request(self, caller: Caller, given: OneAppRequest) -> AppRequest:
        """An app's request to sign in, as the consent page shows it."""
        asked = self._consents.get(given.request)
        back, id = urlsplit(asked.redirect), asked.client.client
        return AppRequest(
            name=asked.client.name,
            publisher=urlsplit(id).hostname,
            returns_to=back.netloc if back.scheme in ("http", "https") else f"{back.scheme}://",
            local=back.scheme != "https",
            known=self._apps.of_client("http", id),
        )

    @operation(ONLY_YOU, receipt=False)
    def answer_app_request(self, caller: Caller, given: AnswerAppRequest) -> WayBack:
        """Let an app in, or turn it away."""
        if not given.allow:
            return WayBack(redirect=self._consents.deny(given.request))
        return WayBack(redirect=self._consents.allow(given.request, adds_projects=given.adds_projects))


def _tools(names: list[str]) -> set[str]:
    return {offer_of(PREFIX + name.removeprefix(PREFIX)).tool for name in names}
