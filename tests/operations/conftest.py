import pytest

from tests.brokers import need
from tests.operations.credentials import TokenEndpoint
from tests.operations.secured import PASSWORD, SecuredKafka


@pytest.fixture(scope="session")
def secured(tmp_path_factory):
    need("java", "mvn")
    with TokenEndpoint(PASSWORD) as tokens, SecuredKafka(tmp_path_factory.mktemp("secured"), tokens) as broker:
        yield broker
