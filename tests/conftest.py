import pytest
from hypothesis import settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def temporary_home(tmp_path_factory):
    """No test touches the work that is really kept on this computer."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KMDASH_HOME", str(tmp_path_factory.mktemp("home")))
        yield
