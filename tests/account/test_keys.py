import pytest

from lookout.account.keys import AccountKeys, derive_from_recovery_key, new_key
from lookout.store.migrations import open_database
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.vault.vault import Vault


async def account_in(home):
    home.mkdir(exist_ok=True)
    db = open_database(home / "lookout.db")
    account = AccountKeys(db, Vault(db, home, Redactor()))
    await account.ready()
    return account


def code_of(attempt, *arguments):
    with pytest.raises(Refusal) as raised:
        attempt(*arguments)
    return raised.value.code


async def test_what_is_sealed_opens_only_whole_for_its_purpose_and_in_its_account(tmp_path):
    account, other = await account_in(tmp_path / "a"), await account_in(tmp_path / "b")
    sealed = account.seal("mail", b"hello")
    account.adopt([new_key()])

    assert (await account_in(tmp_path / "a")).open("mail", sealed) == b"hello"
    assert code_of(other.open, "mail", sealed) == "unknown_key"
    assert code_of(account.open, "roster", sealed) == "altered"
    assert {code_of(account.open, "mail", sealed[:length]) for length in range(8, len(sealed))} == {"altered"}


async def test_a_recovery_key_reads_as_people_type_it_and_changes_with_the_key(tmp_path):
    account = await account_in(tmp_path)
    written, derived = account.recovery_key(), account.derive("export")

    for typed in (written, f"\ufeff {written.lower().replace('-', ' ')}\r\n", written.replace("O", "0")):
        assert derive_from_recovery_key(typed, "export") == derived
    for wrong in ("", written[:-5], ("B" if written[0] == "A" else "A") + written[1:]):
        assert code_of(derive_from_recovery_key, wrong, "export") == "bad_recovery_key"
    account.adopt([new_key()])
    assert account.recovery_key() != written
    assert account.derive("export") != derived
