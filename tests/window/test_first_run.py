"""From a sign-in link to a first reply."""

import re

from playwright.sync_api import expect

from tests.support.model_server import ModelServer
from tests.window.browser import fits, sign_in_url


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_local_server_then_an_agent_then_its_first_reply(new_host, open_window, axe):
    with ModelServer() as ollama:
        host = new_host(provider=False, LOOKOUT_LOCAL_SERVERS=f"ollama={ollama.base_url('chat')}")
        page = open_window(host)
        assert "sign-in" not in page.url
        expect(page.get_by_text(host.call("status")["machine"], exact=True)).to_be_visible()
        axe(page)
        button(page, "Continue").click()

        expect(button(page, "Connect Ollama")).to_be_visible()
        expect(button(page, "Continue")).to_have_count(0)
        axe(page)
        button(page, "Connect Ollama").click()
        expect(button(page, "Model: scripted")).to_be_visible()
        button(page, "Continue").click()
        axe(page)

        page.get_by_role("button", name="Make an agent").click()
        ollama.script("Hello. What shall I look after?")
        page.get_by_label("Message", exact=True).fill("Hello there")
        page.keyboard.press("Enter")
        expect(page.get_by_role("main")).to_contain_text("Hello. What shall I look after?")
        [agent] = host.call("agents")["agents"]
        expect(page).to_have_title(f"{agent['name']} · Lookout")


def test_on_a_phone_a_pasted_key_is_tested_at_once_and_a_project_is_picked(new_host, open_window, axe):
    with ModelServer() as service:
        service.key = "sk-ant-right-0123456789"
        host = new_host(provider=False)
        (host.user_home / "code" / "shop <b>").mkdir(parents=True)
        page = open_window(host, phone=True, service_workers="block")

        def to_the_scripted_service(route):
            route.continue_(
                post_data=route.request.post_data_json | {"baseUrl": service.base_url("anthropic")}
            )

        def paste(key):
            page.get_by_label("API key", exact=True).last.fill("")
            page.evaluate("(key) => navigator.clipboard.writeText(key)", key)
            page.keyboard.press("ControlOrMeta+v")

        page.route("**/api/add_provider", to_the_scripted_service)
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        button(page, "Continue").tap()
        paste("sk-ant-wrong-0123456789")
        expect(page.get_by_role("alert")).to_contain_text("Nothing was stored. Check the key.")
        assert host.call("providers")["providers"] == [] and fits(page)
        paste(f" {service.key}\n")
        expect(page.get_by_text("Connected")).to_be_visible()
        assert [provider["name"] for provider in host.call("providers")["providers"]] == ["anthropic"]

        button(page, "Continue").tap()
        page.get_by_role("button", name="Open a project").tap()
        page.get_by_role("option", name="code").tap()
        expect(page.get_by_role("option", name="shop <b>")).to_be_visible()
        axe(page)
        page.get_by_role("option", name="shop <b>").tap()
        button(page, "Add “shop <b>”").tap()
        expect(page).to_have_url(re.compile(r"/new\?project="))
        [project] = host.call("projects")["projects"]
        assert project["folder"] == str((host.user_home / "code" / "shop <b>").resolve())


def test_a_link_works_once_and_a_revoked_device_is_signed_out(new_host, open_window, axe):
    host = new_host()
    first = open_window(host, "/settings/devices")
    button(first, "Add a device").click()
    link = first.get_by_label("Sign-in link").input_value()
    axe(first)
    button(first, "Done").click()

    second = open_window(host, "/settings/devices", sign_in=False)
    expect(second.get_by_role("heading", name="Sign in to Lookout")).to_be_visible()
    second.get_by_label("Sign-in link").fill(host.url)
    second.keyboard.press("Enter")
    expect(second.get_by_role("alert")).to_contain_text("That isn't a sign-in link")
    axe(second)
    second.get_by_label("Sign-in link").fill(link)
    second.keyboard.press("Enter")
    expect(second.get_by_text("This device")).to_be_visible()

    button(first, "Revoke").click()
    button(first.get_by_role("dialog"), "Revoke").click()
    expect(second.get_by_role("heading", name="Sign in to Lookout")).to_be_visible()
    second.goto(link)
    expect(second.get_by_role("alert")).to_contain_text("has been used, or has expired")
    second.goto(sign_in_url(host))
    expect(second.get_by_role("heading", name="Welcome to Lookout")).to_be_visible()

    host.call("set_public_address", address="https://lookout.example.org", check=False)
    expect(first.get_by_text("https://lookout.example.org")).to_be_visible()
    button(first, "Add a device").click()
    expect(first.get_by_role("img", name="QR code of the link")).to_be_visible()
