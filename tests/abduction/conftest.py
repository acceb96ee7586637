import pytest

from symbio.abduction import solve
from symbio.abduction.engine import limits


@pytest.fixture
def solve_roughly(monkeypatch):
    """Solves as if every part were too wide for exact inference."""

    def roughly(problem, **options):
        with monkeypatch.context() as patch:
            patch.setattr(limits, "MAX_EDGES", 0)
            return solve(problem, **options)

    return roughly
