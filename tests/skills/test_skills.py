import os
from pathlib import Path

from tests.support.host import git
from tests.support.model_server import Hold, call
from tests.support.runtime import Runtime
from tests.support.skills import write_skill


def listed(host, name, **scope):
    return [each for each in host.call("skills", **scope)["skills"] if each["name"] == name]


def project_of(host, repo):
    return host.call("create_project", folder=str(repo))["project"]


def first_request(host, repo, prompt="Go."):
    host.model.script("Done.")
    assert host.run(repo, prompt)["state"] == "done"
    return host.model.requests[-1]


def test_the_model_is_offered_a_description_and_reads_the_skill_and_its_files(host, repo):
    file = write_skill(host.home / "skills", "notes", "Use when: releasing", "Group the changes.")
    (file.parent / "forms").mkdir()
    (file.parent / "forms/short.md").write_text("Added, Changed, Fixed")
    (host.user_home / "diary").write_text("private")
    (file.parent / "out").symlink_to(host.user_home / "diary")
    reads = [{}, {"file": "forms/short.md"}, {"file": "../../../diary"}, {"file": "out"}, {"file": "form"}]
    host.model.script(*(call("Skill", name="notes", **each) for each in reads), "Done.")
    host.run(repo, mode="plan")

    seen = host.model.requests[-1]
    assert "- notes: Use when: releasing" in seen.system and "Group the changes" not in seen.system
    skill, beside, up, link, missing = seen.results
    assert "Group the changes." in skill and "forms/short.md" in skill
    assert "Added, Changed, Fixed" in beside
    assert "not in the skill's folder" in up and "not in the skill's folder" in link
    assert "Did you mean forms?" in missing


def test_precedence_and_switches(host, repo):
    project = project_of(host, repo)
    write_skill(host.user_home / ".claude/skills", "ship", "Claude's way")
    write_skill(repo / ".claude/skills", "ship", "The project's Claude way")
    write_skill(host.home / "skills", "ship", "My way")
    write_skill(repo / ".lookout/skills", "ship", "The project's way")

    def offered(**scope):
        return [each["description"] for each in listed(host, "ship", **scope) if each["offered"]]

    assert [each["overriddenBy"] for each in listed(host, "ship", project=project)] == [
        None,
        *["the project's"] * 3,
    ]
    assert offered() == ["My way"]
    assert "- ship: The project's way" in first_request(host, repo).system
    assert "off in that project" in host.cli("skill", "off", "ship", "-p", repo).stdout
    assert offered(project=project) == ["My way"]
    assert "off everywhere" in host.cli("skill", "off", "ship").stdout
    assert offered(project=project) == offered() == []
    assert "- ship:" not in first_request(host, repo).system
    host.call("set_skill", name="ship", project=project, on=True)
    assert offered(project=project) == ["The project's way"] and offered() == []


def test_other_agents_skills_and_rules_are_read_in_place_under_one_setting(host, repo):
    user = host.user_home
    for folder in (".claude", ".codex", ".agents"):
        write_skill(user / folder / "skills", f"of-{folder[1:]}")
    write_skill(user / ".claude/plugins/kit/skills", "of-a-plugin")
    (user / ".claude/rules").mkdir()
    rules = {
        ".claude/CLAUDE.md": "Rule one.",
        ".claude/rules/go.md": "Rule two.",
        ".codex/AGENTS.override.md": "Rule three.",
    }
    for name, text in (rules | {".codex/AGENTS.md": "Replaced."}).items():
        (user / name).write_text(text)

    found = {
        each["name"]: each["harness"]
        for each in host.call("skills")["skills"]
        if each["name"].startswith("of-")
    }
    assert found == {"of-claude": "Claude Code", "of-codex": "Codex", "of-agents": ".agents"}
    system = first_request(host, repo).system
    assert all(text in system for text in [*rules.values(), *found]) and "Replaced." not in system
    assert host.refused("save_skill", name="of-codex", text="Mine")["code"] == "read_only"
    assert host.refused("delete_skill", name="of-claude")["code"] == "read_only"

    assert host.cli("skill", "harnesses", "off").returncode == 0
    system = first_request(host, repo).system
    assert not any(text in system for text in [*rules.values(), *found])
    host.call("set_harness_skills", on=True)


def test_a_broken_skill_is_listed_with_its_error_and_stops_no_turn(host, repo):
    shelf, project = repo / ".lookout/skills", project_of(host, repo)
    write_skill(host.home / "skills", "open", "Still mine")
    for name, data in {
        "open": b"---\ndescription: x",
        "empty": b"",
        "image": b"\x89PNG\0",
        "huge": b"x" * 300_000,
    }.items():
        write_skill(shelf, name).write_bytes(data)
    for name in ("pipe", "leak", "loop"):
        write_skill(shelf, name).unlink()
    os.mkfifo(shelf / "pipe/SKILL.md")
    (host.user_home / "private.md").write_text("A private line")
    (shelf / "leak/SKILL.md").symlink_to(host.user_home / "private.md")
    (shelf / "loop/SKILL.md").symlink_to("SKILL.md")
    (shelf / "gone").symlink_to("nowhere")
    write_skill(shelf, "two words")

    errors = {
        each["name"]: each["error"]
        for each in host.call("skills", project=project)["skills"]
        if each["source"] == "project"
    }
    causes = {
        "open": "never ends",
        "empty": "no description",
        "image": "not text",
        "huge": "256 KB",
        "pipe": "named pipe",
        "leak": "link that leaves",
        "loop": "can't be read",
        "gone": "is gone",
        "two words": "Rename",
    }
    assert errors.keys() == causes.keys()
    assert [name for name, cause in causes.items() if cause not in errors[name]] == []
    seen = first_request(host, repo, "Use @skill:leak")
    assert "- open: Still mine" in seen.system and "A private line" not in seen.text
    assert "leak, which is missing, off or broken" in seen.last
    assert "Can't be read" in host.cli("skill", "list", "-p", repo).stdout


def test_a_message_sends_the_skills_that_it_names(host, repo):
    shelf = repo / ".lookout/skills"
    write_skill(shelf, "review", body="Read the diff twice.")
    write_skill(shelf, "docs", body="Mind the tone.")
    (repo / "docs").mkdir()
    write_skill(shelf, "deploy", "Risky\ndisable-model-invocation: true", "Push the button.")

    def sent(message):
        text = first_request(host, repo, message).last
        return [each for each in ("diff twice", "the tone", "the button", "vega-lite") if each in text]

    assert sent("Use @skill:docs and (@review), then @skill:deploy.") == [
        "diff twice",
        "the tone",
        "the button",
    ]
    assert sent("Show the build times /visualize, please") == sent("/visualize") == ["vega-lite"]
    assert sent("See @docs, me@review, @review/a, src/visualize, /visualize.py and /visualize/x") == []
    assert "- deploy" not in host.model.requests[-1].system


def test_a_chat_is_told_once_of_a_new_skill(host, repo):
    host.model.script("One.", "Two.", "Three.")
    chat = host.run(repo)["chat"]
    write_skill(repo / ".lookout/skills", "fresh", "Just written")
    host.say(chat, "Again.")
    host.say(chat, "And again.")

    _, second, third = host.model.requests
    assert "- fresh: Just written" in second.last and "visualize" not in second.last
    assert third.text.count("Just written") == 1 and host.model.breaks() == []


def test_a_message_sent_during_a_turn_brings_word_of_a_new_skill(host, repo):
    host.model.script(held := Hold("One."), "Two.", "Three.")
    chat = host.delegate(repo)
    held.reached.wait()
    write_skill(repo / ".lookout/skills", "fresh", "Just written")
    host.call("steer", chat=chat, message="One more thing.")
    held.release()
    assert host.settled(chat)["turn"] == 1
    host.say(chat, "Again.")

    _, second, third = host.model.requests
    assert "- fresh: Just written" in second.last
    assert third.text.count("Just written") == 1 and host.model.breaks() == []


def test_the_command_line_shows_the_skills_of_the_project_that_it_runs_in(host, repo):
    project_of(host, repo)
    write_skill(repo / ".lookout/skills", "local", "Only here", "Mind the gap.")
    assert "Only here" in host.cli("skill", "list", cwd=repo).stdout
    assert "Mind the gap." in host.cli("skill", "show", "local", cwd=repo).stdout
    elsewhere = host.cli("skill", "list").stdout
    assert "visualize" in elsewhere and "Only here" not in elsewhere


def test_hundreds_of_skills_keep_the_prompt_small_and_can_be_searched(host, repo):
    plain = len(first_request(host, repo).system)
    for number in range(400):
        write_skill(repo / ".lookout/skills", f"job-{number:03}", "Does one job of many. " * 20)
    write_skill(repo / ".lookout/skills", "zebra", "Count the stripes", "Start at the nose.")
    host.model.script(call("Skill", name="counting stripes"), call("Skill", name="zebra"), "Done.")
    host.run(repo)

    seen = host.model.requests[-1]
    assert len(seen.system) - plain < 8200 and "more are not listed" in seen.system
    assert "- visualize" in seen.system and "zebra" not in seen.system
    assert "- zebra: Count the stripes" in seen.results[0] and "Start at the nose." in seen.results[1]


def test_a_worktree_has_its_branchs_skills_and_the_projects_uncommitted_ones(host, repo):
    file = write_skill(repo / ".lookout/skills", "lint", body="As committed.")
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Add a skill")
    file.write_text(file.read_text().replace("committed", "edited"))
    host.call(
        "create_skill",
        project=project_of(host, repo),
        name="draft",
        description="New",
        steps="Not committed.",
    )
    host.model.script(call("Skill", name="lint"), call("Skill", name="draft"), "Done.")
    chat = host.run(repo, worktree=True)["chat"]

    lint, draft = host.model.requests[-1].results
    assert "As committed." in lint and "Not committed." in draft
    assert len(listed(host, "lint", chat=chat)) == 1


def test_an_agents_own_skill_reaches_it_its_subagent_and_its_routine_only(host, repo):
    agent = host.call("create_agent", name="Hazel")
    made = host.call(
        "create_skill", agent="Hazel", name="brief", description="Mornings", steps="Lead with news."
    )
    assert Path(made["path"]).is_relative_to(agent["home"])
    host.model.script(call("Task", prompt="a side job"), "Done.", when="Begin")
    host.model.script(call("Skill", name="brief"), "Read it.", when="a side job")
    host.say(agent["chat"], "Begin")
    assert "Lead with news." in host.model.conversation("a side job")[-1].results[0]
    assert "- brief" not in first_request(host, repo).system

    host.model.script("Briefed.", when="Use @skill:brief")
    count = len(host.model.requests)
    routine = host.call(
        "create_routine",
        agent="Hazel",
        name="Daily",
        prompt="Use @skill:brief",
        schedule={"cron": "0 9 * * *"},
    )
    host.call("run_routine", routine=routine["routine"])
    assert "Lead with news." in host.model.wait_for(count + 1).last


def test_a_sandboxed_chat_reads_and_runs_a_skills_files_and_sees_nothing_else(host, repo):
    file = write_skill(host.user_home / ".claude/skills", "greet", body="Run hello.sh.")
    (file.parent / "hello.sh").write_text("echo hello from the skill")
    (host.user_home / ".claude/settings.json").write_text("{}")
    host.call("set_sandbox", project=project_of(host, repo), on=True)
    command = (
        f"cd {file.parent}; sh hello.sh; touch new || echo unwritable; cat ../../settings.json || echo unseen"
    )
    host.model.script(
        call("Skill", name="greet"), call("Read", path=str(file)), call("Bash", command=command), "Done."
    )
    host.run(repo)

    skill, read, ran = host.model.requests[-1].results
    assert "Run hello.sh." in skill and "Run hello.sh." in read
    assert all(each in ran for each in ("hello from the skill", "unwritable", "unseen"))


def test_an_external_runtime_is_offered_skills_and_reads_one(host, repo, tmp_path):
    write_skill(repo / ".lookout/skills", "tidy", "Clean up", "Sweep first.")
    runtime = Runtime(host, tmp_path)
    runtime.script(["tool", "Skill", {"name": "tidy"}])
    assert "Sweep first." in host.run(repo, "Go /visualize", model=runtime.model)["reply"]
    assert "- tidy: Clean up" in runtime.prompts()[0] and "vega-lite" in runtime.prompts()[0]
    host.call("remove_runtime", name=runtime.name)


def test_writing_a_skill(host, repo):
    path = Path(
        host.cli("skill", "new", "audit", "Use when: asked", "--body", "-", stdin="1. Look.").stdout.strip()
    )
    text = '---\nname: audit\ndescription: "Use when: asked"\n---\n\n# audit\n\n1. Look.'
    assert path == host.home / "skills/audit/SKILL.md" and path.read_text() == text
    assert "1. Look." in host.cli("skill", "show", "audit").stdout
    for name, code in {"audit": "name_taken", "../out": "invalid_name", "Big": "invalid_name"}.items():
        assert host.refused("create_skill", name=name, description="x")["code"] == code
    assert host.refused("create_skill", name="blank", description=" ")["code"] == "invalid_description"

    assert host.cli("skill", "save", "audit", stdin=text + "\n2. Report.").returncode == 0
    assert host.refused("save_skill", name="audit", text="Stale", base=text)["code"] == "skill_conflict"
    assert host.refused("save_skill", name="audit", text="---\nopen")["code"] == "invalid_skill"
    assert "2. Report." in path.read_text()
    assert host.cli("skill", "delete", "audit").returncode and path.exists()
    assert host.cli("skill", "delete", "audit", "--yes").returncode == 0 and not path.parent.exists()
