import pytest

from tests.web.helpers import Held, learned, served


@pytest.fixture(scope="session")
def engine():
    """Shared, so only for questions."""
    return learned()


@pytest.fixture(scope="session")
def client(engine):
    with served(Held(engine)) as client:
        yield client
