"""Runtimes as providers of models. Asked directly, such a model does a helper job: a title, a summary, memory."""

from dataclasses import dataclass

from lookout.acp.catalogue import Catalogue
from lookout.acp.offers import DEFAULT
from lookout.acp.session import SILENT_SECONDS
from lookout.acp.starting import Starter
from lookout.models.accounts import Account
from lookout.models.adapter import USUAL_EFFORTS
from lookout.models.facts import DEFAULT_CONTEXT_TOKENS, ModelDetails
from lookout.models.loose import record, string
from lookout.models.messages import Reply, Request, Text
from lookout.models.model import OnDelta
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

ACP = "acp"


class _Answer:
    def __init__(self) -> None:
        self.text = ""
        self._message: object = None

    def patience(self) -> float:
        return SILENT_SECONDS

    def update(self, update: Json) -> None:
        if update.get("sessionUpdate") == "agent_message_chunk":
            if update.get("messageId") != self._message:  # Only the last counts: a warning may come first.
                self.text, self._message = "", update.get("messageId")
            self.text += string(record(update.get("content")).get("text"))
        elif update.get("sessionUpdate") == "tool_call":
            raise Refusal(
                "job_used_tools",
                "The runtime reached for a tool in a job that may use none, so it was ended.",
                "Try again, or choose another helper model.",
            )

    async def permit(self, call: Json) -> bool:
        return False


@dataclass(frozen=True)
class RuntimeModel:
    info: ModelDetails
    starter: Starter

    async def respond(self, request: Request, on_delta: OnDelta) -> Reply:
        said = [part.text for message in request.messages for part in message.parts if isinstance(part, Text)]
        text = "\n\n".join([request.system, "Answer from what follows alone. Use no tools.", *said])
        name, _, model = self.info.model.partition("/")
        answer = _Answer()
        async with self.starter.throwaway(name) as session:
            await session.tune(model, request.effort, "plan")
            stop, usage = await session.prompt([{"type": "text", "text": text}], answer)
        return Reply([Text(text=answer.text)], stop, usage)


class RuntimeSource:
    def __init__(self, catalogue: Catalogue, starter: Starter) -> None:
        self._catalogue = catalogue
        self._starter = starter

    def accounts(self) -> dict[str, Account]:
        return self._catalogue.accounts()

    def listed(self) -> list[str]:
        return [
            f"{runtime.name}/{model}"
            for runtime in self._catalogue.all()
            for model in dict.fromkeys([DEFAULT, *(runtime.offers.models if runtime.offers else ())])
        ]

    def details(self, ref: str) -> ModelDetails:
        """Until a model has run, it is taken to be like the runtime's default."""
        name, _, model = ref.partition("/")
        offers = self._catalogue.offers(name)
        return ModelDetails(
            model=ref,
            provider=name,
            context_tokens=offers.context.get(model, DEFAULT_CONTEXT_TOKENS),
            context_source="server" if model in offers.context else "default",
            efforts=offers.efforts.get(model, offers.efforts.get(DEFAULT, list(USUAL_EFFORTS))),
            variants=[],
            prices=None,
            runtime=ACP,
        )

    def open(self, ref: str) -> RuntimeModel:
        return RuntimeModel(self.details(ref), self._starter)
