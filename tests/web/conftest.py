import pytest
from support.web import open_client


@pytest.fixture
def client():
    with open_client() as test_client:
        yield test_client
