import pytest
from ingest.workspace import Workspace
from spec_inference.drafting import DraftResult


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def run_init(workspace):
    return lambda data: DraftResult(workspace, data)
