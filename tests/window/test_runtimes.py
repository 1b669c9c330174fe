"""From a first run with only a subscription to a reply on it."""

import os
import sys

from playwright.sync_api import expect

from tests.support.runtime import AGENT
from tests.window.browser import fits


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_first_run_finds_a_runtime_signs_it_in_and_says_what_holds(new_host, open_window, axe, tmp_path):
    program = tmp_path / "codex-acp"
    program.write_text(f"#!/bin/sh\nexec {sys.executable} {AGENT} {tmp_path} locked ${{2:+sign-in}}\n")
    program.chmod(0o755)
    host = new_host(provider=False, PATH=f"{tmp_path}{os.pathsep}{os.defpath}")
    page = open_window(host)
    button(page, "Continue").click()
    page.get_by_role("tab", name="Subscription").click()
    expect(button(page, "Install Claude Code")).to_be_visible()
    axe(page)  # shot

    button(page, "Use Codex").click()
    dialog = page.get_by_role("dialog", name="Sign in to Codex")
    expect(dialog).to_contain_text("Code:")
    expect(dialog.get_by_role("link")).to_have_attribute("href", "https://example.org/in?a=1")
    page.keyboard.type("1234\n")
    expect(dialog).to_contain_text("The sign-in has finished.")
    button(dialog, "Done").click()  # shot
    expect(page.get_by_text("2 models · On your ChatGPT plan")).to_be_visible()
    expect(button(page, "Model: Codex")).to_be_visible()
    button(page, "Continue").click()  # shot

    page.get_by_role("button", name="Make an agent").click()
    page.get_by_label("Message", exact=True).fill("Hello there")
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_contain_text("Done.")
    button(page, "What holds on Codex").click()  # shot
    expect(page.get_by_role("dialog")).to_contain_text("read-only sandbox")
    axe(page)

    page = open_window(host, "/settings/runtimes", phone=True, dark=True)
    button(page, "Add a runtime").click()
    page.get_by_label("Name").fill("mine")
    page.get_by_label("Command").fill("'no such agent' acp")
    button(page, "Add").click()
    expect(page.get_by_text("its program, no such agent, was not found")).to_be_visible()
    assert fits(page)
    axe(page)  # shot
    button(page, "More for mine").click()
    page.get_by_role("menuitem", name="Remove").click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(button(page, "More for mine")).to_have_count(0)
