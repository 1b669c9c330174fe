"""What a machine that stands alone says when it is asked to add another."""

from pydantic import Field

from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.definition import Done, Input, operation
from lookout.system.errors import Refusal


class AskToAdd(Input):
    approve: bool = Field(False, description="The code carries the user's approval.")
    link: str | None = Field(None, description="The link that the server printed.")


class Alone:
    @operation(YOU_AND_APPS)
    def install_line(self, caller: Caller, given: AskToAdd) -> Done:
        """The line to run on a server to add it to your machines."""
        raise Refusal("stands_alone", "This machine stands alone.", "Run `lookout plane up` first.")

    @operation(YOU_AND_APPS)
    def open_add_link(self, caller: Caller, given: AskToAdd) -> Done:
        """Show a server's request to join in the window."""
        return self.install_line(caller, given)
