import pytest

from tests.service.deployments import Deployment


@pytest.fixture
def deployment(kafka, tmp_path):
    with Deployment(kafka, tmp_path) as made:
        yield made
