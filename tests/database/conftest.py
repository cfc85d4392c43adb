import os
from contextlib import ExitStack

import pytest

from tests.database.servers import SERVERS, NotInstalled
from tests.database.shop import Shop

CHOSEN = os.environ.get("ENGINES", "").split()


@pytest.fixture(scope="session", params=CHOSEN or ["sqlite", "postgresql"])
def shop(request):
    """A database on each engine, shared by all tests."""
    with ExitStack() as stack:
        try:
            url = stack.enter_context(SERVERS[request.param]())
        except NotInstalled as error:
            if CHOSEN or os.environ.get("CI"):
                raise
            pytest.skip(str(error))
        yield Shop(request.param, url)
