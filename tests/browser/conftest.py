import os

import pytest

from tests.browser.site import Site


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def browsing(new_host):
    return new_host(LOOKOUT_CHROMIUM=os.environ.get("LOOKOUT_CHROMIUM"))
