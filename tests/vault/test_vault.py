from contextlib import closing

from lookout.store.migrations import open_database
from lookout.system.redactor import Redactor
from lookout.vault.vault import LATEST_MASKED, Vault


def test_only_the_latest_of_a_series_of_tokens_stay_masked(tmp_path):
    redactor, tokens = Redactor(), [f"token-number-{number:02}" for number in range(20)]
    with closing(open_database(tmp_path / "lookout.db")) as db:
        vault = Vault(db, tmp_path, redactor)
        vault.mask("KEY", "a-key-that-stays")
        for token in tokens:
            vault.mask_latest("one", "TOKEN", token)
    assert [each for each in tokens if redactor.text(each) != each] == tokens[-LATEST_MASKED:]
    assert redactor.text("a-key-that-stays") == "[secret:KEY]"
