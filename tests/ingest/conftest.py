import pytest
from ingest.workspace import Desk


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
