"""Calls tools directly, as a turn would."""

import io

import pytest
from PIL import Image

from lookout.chats.cause import Cause
from lookout.chats.tool import Use
from lookout.operations.caller import USER
from lookout.system.errors import Refusal


class ToolCalls:
    def __init__(self, tools, folder):
        self.tools = {tool.name: tool for tool in tools}
        self.use = Use("chat", 1, "call", folder, USER, Cause(origin="user"), lambda _: None)

    async def __call__(self, name, **arguments):
        tool = self.tools[name]
        return await tool.run(tool.arguments.model_validate(arguments), self.use)

    async def text(self, name, **arguments):
        return (await self(name, **arguments)).text

    async def refusal(self, name, **arguments):
        with pytest.raises(Refusal) as caught:
            await self(name, **arguments)
        return caught.value

    def access(self, name, **arguments):
        tool = self.tools[name]
        return tool.access(tool.arguments.model_validate(arguments), self.use.folder)


def picture(kind="PNG", size=(64, 64)):
    saved = io.BytesIO()
    Image.effect_noise(size, 50).save(saved, kind)
    return saved.getvalue()
