"""Skills, plugins, and the pictures that a model draws."""

import json
import re
from importlib.resources import files
from urllib.parse import unquote
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.support.skills import write_plugin, write_skill
from tests.window.browser import fits
from tests.window.chatting import box, button, log

VISUALIZE = (files("lookout.skills") / "built_in/visualize/SKILL.md").read_text()
EXAMPLES = "\n\n".join(re.findall(r"^```\S+\n.*?^```", VISUALIZE, re.DOTALL | re.MULTILINE))


def svg_of(image):
    expect(image).not_to_have_js_property("naturalWidth", 0)
    return unquote(image.get_attribute("src"))


def test_a_skill_is_written_switched_and_sent(new_host, repo, open_window, axe):
    host = new_host()
    host.call("create_project", folder=str(repo))
    write_skill(host.user_home / ".claude/skills", "notes", "The other way")
    write_skill(host.home / "skills", "torn").write_text("---\n")
    page = open_window(host, "/settings/skills")
    expect(page.get_by_text("Its front matter never ends")).to_be_visible()
    button(page, "Scope: Everywhere").click()
    page.get_by_role("menuitemcheckbox", name="project").click()
    button(page, "New skill").click()
    page.get_by_label("Name", exact=True).fill("notes")
    page.get_by_label("When to use it").fill("Write release notes")
    button(page, "Create and open").click()
    expect(page.get_by_label("SKILL.md")).to_be_focused()
    page.keyboard.type("Group them.")
    axe(page)
    page.keyboard.press("Escape")
    page.get_by_role("dialog", name="Discard your changes?").get_by_role("button", name="Cancel").click()
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert (repo / ".lookout/skills/notes/SKILL.md").read_text().endswith("# notes\n\nGroup them.")
    expect(page.get_by_text("Overridden")).to_be_visible()
    axe(page)
    own = page.get_by_role("region", name="In project").get_by_role("switch")
    own.click()
    expect(page.get_by_text("Overridden")).to_have_count(0)
    own.click()
    expect(own).to_be_checked()

    host.model.script("Hello.", "Noted.")
    page.goto(f"{host.url}/chat/{host.run(repo)['chat']}")
    box(page).press_sequentially("Use @not")
    page.get_by_role("option", name="notes Write release notes").click()
    box(page).press_sequentially("and /vis")
    page.get_by_role("option", name="/visualize").click()
    expect(box(page)).to_have_value("Use @skill:notes and /visualize ")
    page.keyboard.press("Enter")
    sent = host.model.wait_for(2).last
    assert "Group them." in sent and "vega-lite" in sent


def test_a_plugin_is_installed_and_uninstalled_on_a_phone(new_host, tmp_path, open_window, axe):
    host, kit = new_host(), write_plugin(tmp_path / "kit", {"command": "docs-server", "args": ["--all"]})
    page = open_window(host, "/settings/plugins", phone=True)
    expect(page.get_by_role("switch", name="Browser")).to_be_checked()
    button(page, "Install plugin").click()
    folder = page.get_by_role("combobox", name="Folder")
    expect(folder).not_to_have_value("")
    button(page, "Continue").click()
    expect(page.get_by_text("has no plugin.json")).to_be_visible()
    folder.fill(str(kit))
    button(page, "Continue").click()
    expect(page.get_by_text("docs-server --all")).to_be_visible()
    axe(page)
    button(page, "Install").click()
    expect(page.get_by_role("switch", name="Team kit")).to_be_checked()
    page.goto(f"{host.url}/settings/skills")
    expect(page.get_by_role("region", name="From Team kit")).to_contain_text("triage")
    assert fits(page)
    page.goto(f"{host.url}/settings/plugins")
    button(page, "More for Team kit").click()
    page.get_by_role("menuitem", name="Uninstall").click()
    button(page, "Uninstall").click()
    expect(page.get_by_text("No plugins yet")).to_be_visible()


def test_the_visualize_skills_examples_are_drawn_in_both_themes_and_fit_a_phone(host, repo, open_window, axe):
    host.model.script("No picture.", EXAMPLES)
    chat = host.run(repo)["chat"]
    page = open_window(host, f"/chat/{chat}", phone=True)
    expect(log(page)).to_contain_text("No picture.")
    assert page.workers == []
    host.say(chat, "Draw.")
    diagram, chart = (
        page.get_by_role("img", name="How a change ships"),
        page.get_by_role("img", name="Build time by week"),
    )
    assert "Deploy (staging)" in svg_of(diagram) and "Minutes" in svg_of(chart)
    assert fits(page) and chart.evaluate("image => image.naturalWidth <= 390")
    axe(page)
    light = [each.get_attribute("src") for each in (diagram, chart)]
    page.emulate_media(color_scheme="dark")
    for image, before in zip((diagram, chart), light, strict=True):
        expect(image).not_to_have_attribute("src", before)
    button(page, "Source").last.click()
    expect(log(page)).to_contain_text('"mark": "bar"')


def test_a_picture_is_saved_as_svg_and_opens_at_full_size(host, repo, open_window):
    host.model.script(EXAMPLES)
    page = open_window(host, f"/chat/{host.run(repo)['chat']}")
    for kind, label, words in (
        ("Diagram", "How a change ships", "staging"),
        ("Chart", "Build time", "Minutes"),
    ):
        picture = page.get_by_role("figure").filter(has=page.get_by_role("img", name=label))
        with page.expect_download() as saving:
            picture.get_by_role("button", name="Save as SVG").click()
        saved = ElementTree.parse(saving.value.path()).getroot()
        assert saving.value.suggested_filename == f"{kind.lower()}.svg"
        assert saved.tag == "{http://www.w3.org/2000/svg}svg" and words in "".join(saved.itertext())

        picture.get_by_role("button", name="Full size").click()
        whole = page.get_by_role("dialog", name=kind).get_by_role("img", name=label)
        expect(whole).to_have_js_property("clientWidth", int(float(whole.get_attribute("width"))))
        page.keyboard.press("Escape")
        expect(picture.get_by_role("button", name="Full size")).to_be_focused()


def test_a_picture_fetches_nothing_and_a_broken_one_shows_its_source(host, repo, open_window):
    rows = {"values": [{"a": 1, "u": "/wanted.png"}]}
    worked_out = {
        "title": "Sums",
        "data": rows,
        "transform": [{"calculate": "'is ' + (datum.a + 41)", "as": "b"}],
        "mark": "text",
        "encoding": {"text": {"field": "b"}, "href": {"field": "u"}},
    }
    fences = [
        (
            "mermaid",
            'flowchart TD\n accTitle: Marked up\n A["<img src=/wanted.png> a"] --> B@{ img: "/wanted.png" }',
        ),
        ("mermaid", "flowchart TD\n unfinished -->"),
        ("vega-lite", json.dumps({"data": {"url": "/wanted.csv"}, "mark": "bar"})),
        ("vega-lite", '{"mark": '),
        ("vega-lite", json.dumps(worked_out)),
    ]
    host.model.script("\n\n".join(f"```{language}\n{code}\n```" for language, code in fences))
    page, asked = open_window(host), []
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto(f"{host.url}/chat/{host.run(repo)['chat']}")

    assert "is 42" in svg_of(page.get_by_role("img", name="Sums"))
    assert "<image" not in svg_of(page.get_by_role("img", name="Marked up"))
    for text in (
        "This diagram can't be drawn. Error at line 2",
        "unfinished -->",
        "can't load a URL",
        '{"mark":',
    ):
        expect(log(page)).to_contain_text(text)
    assert [url for url in asked if url.startswith("http") and "wanted" in url] == []


def test_a_routines_report_draws_its_chart(new_host, open_window):
    host = new_host()
    chat = host.call("create_agent", name="Hazel")["chat"]
    host.model.script(EXAMPLES)
    routine = host.call(
        "create_routine",
        agent="Hazel",
        name="Builds",
        prompt="Report.",
        schedule={"cron": "0 9 * * *"},
        runsIn="own",
    )
    host.call("run_routine", routine=routine["routine"])
    page = open_window(host, f"/chat/{chat}")
    assert "Minutes" in svg_of(page.get_by_role("img", name="Build time by week"))
