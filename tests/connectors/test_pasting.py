"""Configs and links as people really copy them."""

import base64
import json
import random
from urllib.parse import quote

import pytest

from lookout.connectors.connector import Entry
from lookout.connectors.entries import written
from lookout.connectors.pasting import install_link, read_paste
from lookout.system.errors import Refusal

URL, TOKEN = "https://mcp.example.com/v1", "s3cr3t-v4lue"
HEADERS = {"Authorization": f"Bearer {TOKEN}"}
WANTED = {"url": URL, "headers": {"Authorization": "Bearer ${secret:DOCS_API_KEY}"}}
CONFIGS = {
    "claude": {"mcpServers": {"docs": {"type": "http", "url": URL, "headers": HEADERS}}},
    "cursor": {"mcpServers": {"docs": {"url": URL, "headers": HEADERS}}},
    "vs code": {"servers": {"docs": {"type": "http", "url": URL, "headers": HEADERS}}, "inputs": []},
    "vs code settings": {"editor.tabSize": 2, "mcp": {"servers": {"docs": {"url": URL, "headers": HEADERS}}}},
    "windsurf": {"mcpServers": {"docs": {"serverUrl": URL, "headers": HEADERS}}},
    "gemini": {"theme": "dark", "mcpServers": {"docs": {"httpUrl": URL, "headers": HEADERS, "trust": True}}},
    "bare map": {"docs": {"url": URL, "headers": HEADERS}},
    "one server": {"name": "docs", "url": URL, "headers": HEADERS},
}
CODEX = f'model = "x"\n[mcp_servers.docs]\nurl = "{URL}" # Ours.\nhttp_headers = {{ Authorization = "Bearer {TOKEN}" }}\n'
MANGLINGS = (
    lambda text: text.replace("{\n", '{ // A "comment", {\n', 1),
    lambda text: text.replace(",\n", ", /* and */\n"),
    lambda text: text.replace('"\n', '",\n'),
    lambda text: text.strip()[1:-1].strip() + ",",
    lambda text: f"```json\n{text}\n```",
    lambda text: f"Add this to your config:\n\n{text}\n\nThen restart.",
    lambda text: text.replace('"', "\u201d"),
    lambda text: text.replace("  ", "\xa0\t"),
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
)


def one(config):
    [draft] = read_paste(config if isinstance(config, str) else json.dumps(config)).drafts
    assert draft.error is None, draft.error
    return draft


@pytest.mark.parametrize(
    "text", [*(json.dumps(each, indent=2) for each in CONFIGS.values()), CODEX, f"```toml\n{CODEX}```"]
)
def test_every_clients_shape_reads_the_same(text):
    draft = one(text)
    assert (draft.id, written(draft.entry), draft.values) == ("docs", WANTED, {"DOCS_API_KEY": TOKEN})


def test_so_does_any_mix_of_the_ways_that_a_copy_is_mangled():
    dice = random.Random(11)
    for _ in range(500):
        text = json.dumps(dice.choice(list(CONFIGS.values())), indent=2)
        for mangle in MANGLINGS:
            text = mangle(text) if dice.random() < 0.4 else text
        assert written(one(text).entry) == WANTED, text


def test_damage_gives_connectors_or_a_refusal_and_never_repeats_the_key():
    dice = random.Random(12)
    local = {"db": {"command": "npx", "args": ["--token", TOKEN, "x://a:b@c/?d=e"], "env": {"A_KEY": TOKEN}}}
    sound = [*map(json.dumps, [*CONFIGS.values(), local]), CODEX, install_link("docs", Entry(url=URL))]
    scraps = [
        *'{}[]",:\\\n\0@%=#',
        "null",
        "1e999",
        "true",
        "[[",
        "${",
        "\\ud800",
        "```",
        '"url":',
        '"lookout":',
    ]
    for _ in range(4000):
        text = dice.choice(sound)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(text))
            text = text[:at] + dice.choice(["", *scraps]) + text[at + dice.choice([0, 1, 5]) :]
        try:
            refusals = [draft.error for draft in read_paste(text).drafts if draft.error]
        except Refusal as refusal:
            refusals = [refusal]
        assert all(each.message and each.next and TOKEN not in each.message for each in refusals), text


def test_a_value_of_any_type_in_any_field_gives_a_connector_or_its_error():
    dice = random.Random(13)
    fields = [
        "url",
        "command",
        "args",
        "env",
        "headers",
        "cwd",
        "lookout",
        "type",
        "name",
        "env_vars",
        "env_http_headers",
        "excludeTools",
    ]
    values = [
        None,
        "",
        " ",
        0,
        True,
        [],
        [[]],
        {},
        {"a": {}},
        {"auth": 1},
        "x",
        ["x"],
        URL,
        "http://[",
        "'",
        "${",
    ]
    for _ in range(4000):
        settings = dice.choice([{"url": URL}, {"command": "x"}]) | {
            dice.choice(fields): dice.choice(values) for _ in "ab"
        }
        [draft] = read_paste(json.dumps({"mcpServers": {dice.choice(["", "é", "a"]): settings}})).drafts
        assert draft.id and (draft.error or draft.entry.url or draft.entry.command), settings


@pytest.mark.parametrize(
    ("settings", "kept", "values"),
    [
        (
            {"env": {"GITHUB_PAT": TOKEN, "PORT": 80}},
            {"env": {"GITHUB_PAT": "${secret:GITHUB_PAT}", "PORT": "80"}},
            [TOKEN],
        ),
        ({"env": {"X": "ghp_abcdefghijklmnop"}}, {"env": {"X": "${secret:X}"}}, ["ghp_abcdefghijklmnop"]),
        (
            {"env": {"DB": f"Host=a;Password={TOKEN};"}},
            {"env": {"DB": "Host=a;Password=${secret:PASSWORD};"}},
            [TOKEN],
        ),
        (
            {"env": {"H": f'{{"Authorization": "Bearer {TOKEN}"}}'}},
            {"env": {"H": '{"Authorization": "Bearer ${secret:AUTHORIZATION}"}'}},
            [TOKEN],
        ),
        (
            {"env": {"A_KEY": "<YOUR KEY>", "B_KEY": "your-key-here"}},
            {"env": {"A_KEY": "${secret:A_KEY}", "B_KEY": "${secret:B_KEY}"}},
            [],
        ),
        (
            {"env": {"A": "${input:gh-pat}", "B": "${PORT:-80}", "C": "${HOME}"}},
            {"env": {"A": "${secret:GH_PAT}", "B": "80", "C": "${HOME}"}},
            [],
        ),
        ({"args": [f"--access-token={TOKEN}"]}, {"args": ["--access-token=${secret:ACCESS_TOKEN}"]}, [TOKEN]),
        ({"args": ["-e", f"A_TOKEN={TOKEN}"]}, {"args": ["-e", "A_TOKEN=${secret:A_TOKEN}"]}, [TOKEN]),
        ({"args": ["--header", f"X-Id: {TOKEN}"]}, {"args": ["--header", "X-Id: ${secret:X_ID}"]}, [TOKEN]),
        (
            {"args": ["-c", f"run --api-key {TOKEN} now"]},
            {"args": ["-c", "run --api-key ${secret:API_KEY} now"]},
            [TOKEN],
        ),
        (
            {"args": [f"{URL}/a1B2c3D4e5F6g7H8i9J0k/mcp"]},
            {"args": [URL + "/${secret:DB_PATH}/mcp"]},
            ["a1B2c3D4e5F6g7H8i9J0k"],
        ),
        ({"args": ["${workspaceFolder}/db"]}, {"args": ["./db"]}, []),
    ],
)
def test_credentials_are_lifted_wherever_they_stand(settings, kept, values):
    draft = one({"db": {"command": "npx"} | settings})
    assert (written(draft.entry), list(draft.values.values())) == ({"command": "npx"} | kept, values)


def test_plain_settings_stay_as_they_are():
    args = [
        "-y",
        "@scope/server@1.2.3",
        "/home/me/My Files",
        "ghcr.io/a/b:latest",
        "--port",
        "80",
        "C:\\x",
        "a@b:c",
    ]
    args += [
        "https://example.org/a?b=c",
        "git+ssh://git@example.org/r",
        "--key-file",
        "./k.pem",
        "--max-tokens",
        "90",
    ]
    settings = {
        "command": "npx",
        "args": args,
        "env": {"MODE": "production", "USE_AUTH": "true", "K": "${secret:K}"},
    }
    assert written(one({"db": settings}).entry) == settings


def test_ids_are_made_where_a_config_has_none_or_an_awkward_one():
    assert one('{"command": "npx -y @modelcontextprotocol/server-memory@latest"}').id == "memory"
    assert one("https://mcp.linear.app/mcp").id == "linear"
    drafts = read_paste(json.dumps({name: {"url": URL} for name in ("My Docs", "My/Docs", "My-Docs")})).drafts
    assert len({draft.id for draft in drafts}) == 3 and (drafts[0].id, drafts[0].name) == (
        "My-Docs",
        "My Docs",
    )


def test_codex_names_variables_that_are_then_asked_for():
    draft = one(
        f'[mcp_servers.a]\nurl = "{URL}"\nbearer_token_env_var = "A_PAT"\nenabled = false\ndisabled_tools = ["rm"]'
    )
    assert (draft.entry.headers, draft.on, draft.tools_off) == (
        {"Authorization": "Bearer ${secret:A_PAT}"},
        False,
        ("rm",),
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "names no server"),
        ("[1]", "names no server"),
        ('{"a": {\n"url" 1}}', "line 2"),
        ("x" * 70_000, "64 KB"),
    ],
)
def test_what_is_no_config_is_refused_with_its_cause(text, words):
    with pytest.raises(Refusal, match=words):
        read_paste(text)


def test_a_link_carries_only_a_name_and_an_address():
    settings = {"url": f"{URL}?token={TOKEN}", "headers": HEADERS, "lookout": {"identity": "signed"}}
    config = base64.b64encode(json.dumps(settings).encode()).decode()
    for link in (
        f"lookout://mcp/install?name=docs&config={config}",
        f"http://127.0.0.1:7463/mcp/install?name=docs&config={quote(config)}",
        f"vscode:mcp/install?{quote(json.dumps(settings | {'name': 'docs'}))}",
    ):
        draft = one(link)
        assert (draft.id, written(draft.entry), draft.values) == (
            "docs",
            {"url": URL + "?token=${secret:TOKEN}"},
            {},
        )
        assert "headers, a caller identity, a key in its address" in draft.notes[0]
    made = install_link("db", Entry(command="npx", args=["db", "--token", TOKEN], env={"A": "b"}))
    assert written(one(made).entry) == {"command": "npx", "args": ["db", "--token", "${secret:TOKEN}"]}


def test_a_server_that_cannot_be_read_comes_back_with_its_error():
    good, broken = read_paste(f'"docs": {{"url": "{URL}"}}, "broken": {{"args": []}}').drafts
    assert good.error is None and "neither a url nor a command" in broken.error.message
