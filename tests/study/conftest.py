import pytest


@pytest.fixture
def small_chunks(monkeypatch):
    """Split the grid points of `create_small_study` into several chunks each."""
    monkeypatch.setattr("pyrank.study.chunks._TARGET_CHUNK_COST", 200)
