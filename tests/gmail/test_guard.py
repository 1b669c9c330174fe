"""Every road from mail to a model. `gemini` here is a gateway that may train, and `openai` a local server."""

import json
import shlex
from contextlib import closing
from functools import partial

import pytest

from lookout.models.providers import Providers
from lookout.models.training import Stance, Training
from lookout.store.migrations import open_database
from tests.mcp_server.rig import over_http
from tests.support.google import letter
from tests.support.host import KEY, MODEL, eventually
from tests.support.model_server import call, fail
from tests.support.runtime import Runtime
from tests.usage.scenes import in_shell, new_provider

WORD = "marmalade"
"""Only mail has it, and whatever a model writes after reading mail."""
SEARCH = call("mcp__gmail_me__search")


@pytest.fixture(autouse=True)
def trainer(host, model, mailbox):
    """A model that may train. No test ends with it having been sent the word."""
    mailbox.add(letter(subject=f"About {WORD}"))
    name = host.add_provider("gemini")
    yield name
    host.call("configure_models", helper=None)
    host.call("remove_provider", name="gemini")
    sent = [
        json.dumps(seen.body) for seen in (*model.requests, *model.helper_requests) if seen.api == "gemini"
    ]
    assert not [body for body in sent if WORD in body.lower()]


@pytest.fixture
def reader(host, model, tmp_path):
    """A chat that has read mail, and has it in its title and its reply."""
    model.script(SEARCH, f"It is about {WORD}.")
    chat = host.run(tmp_path, title=f"On {WORD}")["chat"]
    assert WORD in model.requests[-1].results[0]
    return chat


def agent_on(host, model, name="Hazel", **given):
    return host.call("create_agent", name=name, model=model, **given)["chat"]


def has_read_mail(host, chat):
    return host.call("training", chat=chat)["chat"]["hasReadMail"]


def heard(model, words):
    return eventually(lambda: next((each for each in model.requests if words in each.last), None), words)


def test_what_is_known_of_each_provider(tmp_path):
    def stance(model="any", **environ):
        providers = Providers(db, None, environ)
        return Training(db, providers).of(providers.accounts(providers.names()[0])[0], model)

    with closing(open_database(tmp_path / "lookout.db")) as db:
        assert stance(ANTHROPIC_API_KEY=KEY) == stance(OPENAI_API_KEY=KEY) == Stance(False, "terms")
        assert stance(OPENAI_BASE_URL="http://localhost:11434/v1") == Stance(False, "local")
        for unknown in (
            stance(GEMINI_API_KEY=KEY),
            stance(OPENROUTER_API_KEY=KEY),
            stance(OPENAI_BASE_URL="https://api.openai.com.example.org/v1"),
            stance(OPENAI_BASE_URL="http://192.168.1.9:8000/v1"),
            stance(ANTHROPIC_BASE_URL="http://localhost:4000"),
            stance("openai/gpt-oss:120b-cloud", OPENAI_BASE_URL="http://localhost:11434/v1"),
        ):
            assert unknown == Stance(True, "unknown")


def test_gmail_is_off_for_the_model_until_the_user_says_training_is_off(host, model, trainer, tmp_path):
    model.script(SEARCH, in_shell(("set_training", {"provider": "gemini", "off": True})))
    chat = host.run(tmp_path, model=trainer)["chat"]
    assert (
        "no tool called" in model.requests[-1].results[0] and "not_allowed" in model.requests[-1].results[1]
    )
    [row] = host.call("connectors", chat=chat)["connectors"]
    assert row["status"] == "Off for this model" and row["status"] in model.requests[-1].system

    assert host.cli("training", "off", "gemini").stdout == "Gemini gets mail.\n"
    host.run(tmp_path, model=trainer)
    assert "mcp__gmail_me__search" in model.requests[-1].tools
    host.call("add_provider", name="gemini", key=f"{KEY}-new", test=False)
    assert "may train" in host.cli("training", "list").stdout


def test_a_change_of_model_is_refused_even_after_a_compaction_or_a_rewind(host, model, trainer, reader):
    assert "This chat has read mail" in host.refused("configure", chat=reader, model=trainer)["message"]
    assert host.refused("configure", chat=reader, fallbacks=[trainer])["code"] == "may_train"
    host.say(reader, "More. " * 500)
    host.call("compact", chat=reader)
    assert host.entries(reader, "summary")[0]["labels"] == ["mail", "untrusted"]
    host.call("rewind", chat=reader, turn=1)
    host.settled(reader)
    assert host.refused("configure", chat=reader, model=trainer)["code"] == "may_train"


def test_a_turn_whose_model_is_no_longer_cleared_fails_and_loses_nothing(host, model, trainer, tmp_path):
    own = new_provider(host, "chat")
    model.script(SEARCH)
    chat = host.run(tmp_path, "Read. " * 500, model=own)["chat"]
    host.call("set_training", provider=own.partition("/")[0], off=False)
    asked = len(model.requests)
    failed = host.say(chat, "Still there?")
    assert (failed["state"], failed["error"]["code"]) == ("failed", "may_train")
    assert host.refused("retry", chat=chat, model=trainer)["code"] == "may_train"
    assert "has read mail" in host.refused("compact", chat=chat)["message"]
    host.call("retry", chat=chat)
    assert host.settled(chat)["state"] == "failed"
    assert (len(model.requests), model.helper_requests) == (asked, [])
    host.call("retry", chat=chat, model=MODEL)
    assert host.settled(chat)["state"] == "done" and "Still there?" in model.requests[-1].text


def test_a_fallback_that_may_train_is_skipped_or_waited_out(host, model, trainer, tmp_path):
    model.script(SEARCH, fail("spent"), "On the second.")
    done = host.run(tmp_path, model=new_provider(host), fallbacks=[trainer, MODEL])
    assert (done["reply"], done["runningOn"]) == ("On the second.", MODEL)
    model.script(SEARCH, fail("spent"))
    assert host.run(tmp_path, model=new_provider(host), fallbacks=[trainer])["state"] == "parked"


def test_a_turn_that_is_already_on_such_a_fallback_cannot_call_gmail(host, model, google, trainer, tmp_path):
    model.script(fail("spent"), SEARCH)
    assert host.run(tmp_path, model=new_provider(host), fallbacks=[trainer])["state"] == "done"
    assert "Gmail is off for this model" in model.requests[-1].results[0]
    assert "threads_list" not in google.calls


def test_of_two_accounts_only_the_cleared_one_is_used(host, model, tmp_path):
    own = new_provider(host, "anthropic", "free", "paid")
    host.call("set_training", provider=own.partition("/")[0], account="free", off=False)
    model.script(SEARCH, fail("spent"))
    assert host.run(tmp_path, model=own)["state"] == "quota"
    assert [seen.headers["x-api-key"] for seen in model.requests if WORD in seen.text] == [f"{KEY}-paid"]


def test_titles_and_learning_leave_such_a_helper_for_the_chats_own_model(host, model, trainer, tmp_path):
    host.call("configure_models", helper=trainer)
    model.script(SEARCH, f"It is about {WORD}.")
    host.run(tmp_path, title=None)
    eventually(lambda: model.helper_requests)
    model.script(SEARCH, f"It is about {WORD}. " * 150)
    model.script_helper(json.dumps({"save": [f"Ada likes {WORD}."]}))
    host.say(agent_on(host, MODEL), "Read my mail.")
    host.advance(601)
    [learnt] = eventually(lambda: host.call("memories", agent="Hazel")["memories"])
    assert "mail" in learnt["labels"]
    assert [seen.api for seen in model.helper_requests] == ["chat", "chat"]


def test_a_memory_of_mail_is_in_no_index_search_or_file_read(host, model, trainer, tmp_path):
    host.call("save_memory", project=host.run(tmp_path)["project"], text="Ada likes tea.")
    model.script(
        SEARCH, call("Memory", action="save", text=f"Ada, as she wrote to the user today, likes {WORD}.")
    )
    project = host.run(tmp_path)["project"]
    file = host.call("memories", project=project)["memories"][0]["file"]
    model.script(call("Memory", action="search", text="Ada"), call("Read", path=file))
    assert host.run(tmp_path, model=trainer)["state"] == "done"
    found, read = model.requests[-1].results
    assert "likes tea" in found and "more match" not in found and "withheld" in read
    model.script(call("Memory", action="search", text="Ada"))
    assert has_read_mail(host, host.run(tmp_path)["chat"]) and WORD in model.requests[-1].results[0]


def test_a_subagent_gets_no_prompt_and_gives_no_result_across_the_line(
    host, model, trainer, reader, tmp_path
):
    model.script(
        call("Task", prompt=f"Look into {WORD}.", model=trainer), call("Task", prompt=f"And {WORD}.")
    )
    host.say(reader, "Hand it on.")
    assert "may train" in model.requests[-1].results[1]
    [task] = host.call("tasks", chat=reader)["tasks"]
    assert has_read_mail(host, task["chat"])

    model.script(SEARCH, f"It is {WORD}.", SEARCH, f"Also {WORD}.", when="Read the inbox")
    read = partial(call, "Task", prompt="Read the inbox", model=MODEL)
    model.script(read(), read(background=True), "Waiting.")
    parent = host.delegate(tmp_path, model=trainer)
    assert "result is withheld" in heard(model, "A report (chat").results[0]
    assert host.settled(parent)["error"] is None and not has_read_mail(host, parent)


def test_delegate_steer_and_answer_carry_the_label_or_are_refused(host, model, trainer, tmp_path):
    model.script(call("AskUser", question="Which?"))
    asking = host.run(tmp_path, model=trainer)["chat"]
    agent_on(host, trainer, "Olive")
    delegate = partial(call, "Delegate", project=str(tmp_path), prompt=f"Buy {WORD}.", title="Buy")
    steps = [delegate(model=trainer), call("Steer", to="Olive", message=WORD)]
    steps += [call("Steer", to=asking, message=WORD), call("Steer", to=asking, action="answer", message=WORD)]
    model.script(SEARCH, *steps, delegate(model=MODEL), when="Pass it on")
    host.say(hazel := agent_on(host, MODEL), "Pass it on")
    *refused, started = host.entries(hazel, "result")[1:]
    assert [each["detail"]["code"] for each in refused] == ["may_train"] * 4
    assert has_read_mail(host, started["detail"]["chat"])
    assert host.call("check", chat=asking)["state"] == "question"


def test_an_agent_that_may_train_hears_news_and_answers_without_their_words(host, model, trainer, reader):
    agent_on(host, MODEL)
    olive = agent_on(host, trainer, "Olive")
    host.call("handoff", to="Olive", chats=[reader])
    assert "state done" in heard(model, "A report (chat").last
    host.settled(olive)
    model.script(SEARCH, f"It is {WORD}.", when="What came?")
    steps = [
        call("Sessions"),
        call("Sessions", chat=reader),
        call("Steer", to="Hazel", message="What came?", ask=True),
    ]
    model.script(*steps, "Asked.", when="Find out")
    host.say(olive, "Find out")
    listed, read, _ = heard(model, "The answer of Hazel is withheld").results
    assert reader in listed and "That chat holds mail" in read
    assert host.settled(olive)["state"] == "done" and not has_read_mail(host, olive)


def test_what_a_subagent_asks_to_run_is_in_no_news_of_its_parent(host, model, trainer, tmp_path):
    model.script(call("Task", prompt="Read the inbox", model=MODEL), when="Sort it")
    model.script(SEARCH, call("Bash", command=f"touch {WORD}"), when="Read the inbox")
    delegate = call(
        "Delegate", project=str(tmp_path), prompt="Sort it", title="Sort", model=trainer, mode="ask"
    )
    model.script(delegate, "Started.", when="Begin")
    host.say(agent_on(host, trainer), "Begin")
    assert "state question" in heard(model, "A report (chat").last


def test_a_cleared_chat_that_reads_another_has_read_mail_but_not_by_a_list(host, model, reader, tmp_path):
    model.script(in_shell(("fleet", {})))
    chat = host.run(tmp_path)["chat"]
    assert WORD not in model.requests[-1].results[0] and not has_read_mail(host, chat)
    model.script(in_shell(("check", {"chat": reader[:6]})))
    host.say(chat, "Look closer.")
    assert WORD in model.requests[-1].results[1] and has_read_mail(host, chat)


def test_a_routines_report_and_its_prompt(host, model, trainer):
    home = agent_on(host, trainer)
    made = host.call(
        "create_routine",
        agent="Hazel",
        name="Inbox",
        prompt="Check.",
        schedule={"everyMinutes": 60},
        runsIn="own",
    )
    host.call("configure", chat=made["ownChat"], model=MODEL)
    edit = call("Routine", action="edit", name="Inbox", prompt=f"Watch for {WORD}.")
    model.script(SEARCH, edit, f"One on {WORD}.")
    host.call("run_routine", agent="Hazel", routine="Inbox")
    [shown] = eventually(lambda: [each for each in host.entries(home, "notice") if "report" in each["data"]])
    assert WORD in shown["data"]["report"]
    model.script(call("Routine", action="list", name="Inbox"), in_shell(("entries", {"chat": home})))
    assert host.say(home, "Any news?")["state"] == "done"
    assert "Prompt: (withheld" in model.requests[-1].results[0]
    assert "A report (routine" in model.requests[-1].text and "may_train" in model.requests[-1].results[1]

    host.call("configure_routine", agent="Hazel", routine="Inbox", runsIn="chat")
    host.call("run_routine", agent="Hazel", routine="Inbox")
    run = host.call("routine", agent="Hazel", routine="Inbox")["runs"][0]
    assert run["state"] == "skipped" and "may train" in run["reason"]


def test_a_workflows_later_steps_its_input_and_its_report(host, model, trainer, reader, tmp_path):
    def save(name, *steps):
        (path := tmp_path / ".lookout" / "workflows" / f"{name}.json").parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text(json.dumps({"steps": steps}))

    first = {"id": "one", "prompt": "Read the inbox", "model": MODEL}
    save("relay", first, {"id": "two", "prompt": "Use {{one}}", "model": trainer})
    model.script(SEARCH, f"It is {WORD}.", when="Read the inbox")
    model.script(call("Workflow", action="run", name="relay"), "Started.")
    asker = host.delegate(tmp_path, model=trainer)
    heard(model, "A report (run")
    assert host.settled(asker)["state"] == "done" and not has_read_mail(host, asker)

    save("direct", {"id": "one", "prompt": "Use {{input}}", "model": trainer})
    model.script(SEARCH, call("Workflow", action="run", name="direct", input=WORD), "Started.")
    host.say(agent_on(host, MODEL, projects=[str(tmp_path)]), "Run it.")
    assert "may train" in heard(model, "The step one failed").last


def test_a_runtime_needs_the_agents_switch_as_well_as_training_off(host, model, reader, tmp_path):
    runtime = Runtime(host, tmp_path)
    chat = agent_on(host, runtime.model)
    assert host.call("training", chat=chat)["chat"]["code"] == "may_train"
    host.call("set_training", provider=runtime.name, off=True)
    assert host.refused("configure", chat=reader, model=runtime.model)["code"] == "runtime_mail_off"
    runtime.script(["tool", "mcp__gmail_me__search", {}], ["tool", "Sessions", {"chat": reader}])
    host.say(chat, "Read my mail.")
    assert WORD not in json.dumps(host.entries(chat)) and not has_read_mail(host, chat)

    assert host.cli("training", "runtimes", "Hazel", "on").returncode == 0
    runtime.script(["tool", "mcp__gmail_me__search", {}])
    host.say(chat, "Now read it.")
    assert WORD in host.entries(chat, "result")[-1]["text"]
    host.call("set_runtime_mail", agent="Hazel", on=False)
    assert host.say(chat, "And again.")["error"]["code"] == "runtime_mail_off"
    assert len(runtime.prompts()) == 2
    host.call("remove_runtime", name=runtime.name)


async def test_an_app_gets_no_mail(host, reader):
    async with over_http(host, host.call("token")["token"]) as tool:
        assert await tool.refused("check", chat=reader) == "may_train"
        listed = json.dumps(await tool("fleet"))
    assert reader in listed and WORD not in listed


SWEEP = """
import json, sys
from lookout.cli import client
from lookout.system.errors import Refusal
answers = []
for name in sys.argv[1].split():
    for given in json.loads(sys.argv[2]):
        try:
            answers.append([name, client.call(name, **given)])
        except Refusal as refusal:
            answers.append([name, refusal.as_json()])
json.dump(answers, open("answers.json", "w"))
"""


def test_no_operation_that_a_shell_can_read_has_mail_in_its_answer(host, model, trainer, reader, tmp_path):
    agent_on(host, MODEL, "Olive")
    steps = [call("Todo", items=[{"text": WORD}]), call("Steer", to="user", message=WORD)]
    steps += [call("Steer", to="Olive", message=WORD), call("Task", prompt=f"See {WORD}")]
    model.script(SEARCH, *steps, call("AskUser", question=WORD, options=[WORD]), when="Spread it")
    model.script(f"Yes, {WORD}.", f"Yes, {WORD}.")
    host.say(hazel := agent_on(host, MODEL), "Spread it")
    [task] = host.call("tasks", chat=hazel)["tasks"]
    inputs = [{}, {"chat": reader}, {"chat": hazel}, {"chat": hazel, "task": task["chat"]}]
    inputs += [{"agent": "Hazel"}, {"agent": "Olive"}, {"query": WORD[:5]}]
    listed = host.call("operations")["operations"]
    names = [each["name"] for each in listed if each["reads"] and each["name"] != "doctor"]
    (tmp_path / "sweep.py").write_text(SWEEP)
    command = shlex.join(["python", "sweep.py", " ".join(names), json.dumps(inputs)])
    model.script(call("Bash", command=command), when="Sweep")
    host.run(tmp_path, "Sweep", model=trainer)
    answers = json.loads((tmp_path / "answers.json").read_text())
    assert [name for name, answer in answers if WORD in json.dumps(answer)] == []
    screened = {name for name, answer in answers if "hold" in json.dumps(answer)}
    assert screened >= {"fleet", "check", "search", "export", "agents", "tasks", "agent_activity"}
