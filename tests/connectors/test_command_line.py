import json

from tests.support.connecting import declare, turn
from tests.support.model_server import call


def test_a_connector_is_trusted_keyed_switched_and_removed_from_its_projects_folder(host, repo, remote):
    def run(*arguments, code=0, **given):
        ran = host.cli("connector", *arguments, cwd=repo, **given)
        assert ran.returncode == code, ran.stderr
        return ran.stdout + ran.stderr

    server = remote({"X-Api-Key": "key-from-stdin"})
    declare(repo, docs={"url": server.url})
    assert "Needs trust" in run("list")
    assert server.url in run("trust", "docs", code=1) and server.requests == []
    run("trust", "docs", "--yes")
    assert "Needs sign-in" in run("test", "docs", code=1)
    run("key", "docs", "--header", "x-api-key", stdin="key-from-stdin\n")
    assert "Ready, with 7 tools" in run("test", "docs")
    run("tools", "docs", "send", "off")
    turn(host, repo, call("mcp__docs__send", path="a.md"))
    assert "path a.md" in run("activity", "docs") and server.calls == []

    link = run("link", "docs").strip()
    assert "Nothing was changed" in run("paste", link, code=1)
    run("paste", link, "--yes", "--project", ".")
    run("remove", "docs", "--yes")
    assert [each["key"] for each in json.loads(run("list", "--json"))["connectors"]] == ["yours/docs"]
    assert "npx -y db" in run("add", "db", "--json", "--", "npx", "-y", "db")


def test_the_list_says_why_an_entry_cant_be_read(host, repo):
    declare(repo, torn={"args": []})
    [row] = json.loads(host.cli("connector", "list", "--json", cwd=repo).stdout)["connectors"]
    assert f"torn: {row['message']}" in " ".join(host.cli("connector", "list", cwd=repo).stderr.split())
