"""Reads the plans and the allowed models as a chat is started, changed or retried, so that the answer can say."""

from collections.abc import Callable

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.operations.starting import Start
from lookout.chats.records import Chat
from lookout.chats.tuning import PlanSpent, Retune
from lookout.models.registry import Models
from lookout.operations.caller import Caller
from lookout.projects.projects import Projects
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.usage.allowances import Allowances
from lookout.usage.plans import Plans
from lookout.usage.policy import Policies
from lookout.usage.routing import Routing
from lookout.usage.waiting import Waiting

MOST_OPEN_MODELS = 40


class Vetting:
    def __init__(
        self,
        models: Models,
        projects: Projects,
        chats: Chats,
        allowances: Allowances,
        plans: Plans,
        policies: Policies,
        routing: Routing,
        waiting: Waiting,
    ) -> None:
        self._models = models
        self._projects = projects
        self._chats = chats
        self._allowances = allowances
        self._plans = plans
        self._policies = policies
        self._routing = routing
        self._waiting = waiting

    async def starting(self, start: Start) -> Callable[[Chat], Json]:
        chat = (start.on_lane or self._unborn(start)).model_copy(update=start.settings)
        self._check_lists(start.caller, chat, [chat.model], start.given.fallbacks)
        await self._refuse_if_spent(chat)

        def commit(made: Chat) -> Json:
            chat = self._chats.get(made.chat)
            self._waiting.review(chat)
            return self._news(chat) | self._way_on(chat)

        return commit

    async def subagent(self, parent: Chat, draft: Chat, worktree: bool) -> Callable[[Chat], None]:
        if draft.model and (refusal := self._policies.refusal(parent, draft.model)):
            raise refusal
        return lambda _: None

    async def retuning(self, retune: Retune) -> Callable[[], Json]:
        changes, id = retune.changes, retune.chat.chat
        wanted = retune.chat.model_copy(update=changes)
        named = changes.get("model")
        self._check_lists(retune.caller, wanted, [named], changes.get("fallbacks"))
        if named and not retune.wait:
            await self._refuse_if_spent(wanted)

        def commit() -> Json:
            chat = self._chats.get(id)
            if retune.retry:
                return self._retried(chat, retune)
            for each in self._chats.family(chat):
                self._waiting.review(each)
            parked = self._chats.get(id).state == "parked"
            return (self._news(chat) if named or parked else {}) | {"parks": parked}

        return commit

    def _retried(self, chat: Chat, retune: Retune) -> Json:
        self._routing.forget_model(chat)
        if retune.wait:
            self._policies.let_wait(chat)
        elif not retune.changes.keys() - {"effort"} and retune.chat.state != "parked":
            # Whoever retries a stopped turn as it was may know better, having just added credit.
            self._plans.doubt(chat.model or "", known_resets=True)
        news = self._news(chat) | self._way_on(chat)
        turn = self._chats.open_turn(chat.chat)
        return news | ({"delivered": "waiting"} if turn and self._waiting.park_if_closed(chat, turn) else {})

    def _news(self, chat: Chat) -> Json:
        closure, policy = self._plans.spent(chat.model or ""), self._policies.of(chat)
        if closure is None:
            return {}
        spent = PlanSpent(model=chat.model, window=closure.window, resets_at=closure.problem.resets_at)
        closed = policy.on_quota == "fallback" and not self._routing.first_open(policy)
        return {"plan_spent": spent, "all_closed": closed}

    def _way_on(self, chat: Chat) -> Json:
        policy = self._policies.of(chat)
        model = self._routing.first_open(policy)
        return {"model": model or chat.model, "parks": bool(chat.model) and model is None and policy.waits}

    def _check_lists(
        self, caller: Caller, chat: Chat, models: list[str | None], fallbacks: list[str] | None
    ) -> None:
        for model in filter(None, [*models, *(fallbacks or ())]):
            if refusal := self._policies.refusal(chat, model):
                raise refusal
        asker = self._chats.of(caller) if fallbacks else None
        if agent := asker and self._policies.owner(asker):
            listed = self._allowances.of(agent).fallbacks
            if strays := [model for model in fallbacks or () if model not in listed]:
                raise Refusal(
                    "fallback_not_listed",
                    f"{strays[0]} is not on the list of fallback models that the user gave this agent.",
                    f"Pick from {', '.join(listed)}, or pass onQuota `wait`."
                    if listed
                    else "The list is empty, so pass onQuota `wait`.",
                )

    async def _refuse_if_spent(self, chat: Chat) -> None:
        closure = self._plans.spent(chat.model or "")
        if closure is None or self._policies.of(chat).waits:
            return
        spent = PlanSpent(model=chat.model, window=closure.window, resets_at=closure.problem.resets_at)
        told = spent.model_dump(mode="json")
        listed = await self._models.listed()
        usable = [
            each for each in listed if not self._plans.spent(each) and not self._policies.refusal(chat, each)
        ]
        raise Refusal(
            "plan_spent",
            f"{chat.model} can't run{f' until {until}' if (until := told['resetsAt']) else ' now'}. "
            f"{closure.problem.message}",
            "Pick one of `openModels`, or pass onQuota `wait` or `fallback`. If you have since added credit, run "
            "`lookout usage --recheck`.",
            planSpent=told,
            openModels=usable[:MOST_OPEN_MODELS],
        )

    def _unborn(self, start: Start) -> Chat:
        """Enough of the chat that a start will make to know its policy."""
        project = self._projects.at(start.place)
        starter = self._chats.of(start.caller)
        return Chat(
            chat="",
            folder="",
            title="",
            started_by=Sender.of(start.caller),
            project=project.project if project else None,
            payer=self._policies.owner(starter) if starter else None,
        )
