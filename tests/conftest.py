import json
import socket
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from experiments.data import PUBLIC
from symbio.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public():
    """The folder of other people's files. Tests that need it skip without it."""
    if not PUBLIC.is_dir():
        pytest.skip("the public data are not here; SYMBIO_DATA names their folder")
    return PUBLIC


@pytest.fixture(scope="session")
def awkward():
    """Small inputs that are easy to get wrong. Their README gives the right results."""
    return Path(__file__).parent / "awkward"


@pytest.fixture(scope="session", autouse=True)
def no_network(tmp_path_factory):
    """Point the services at a loopback port that is held and never answers, and the cache at an empty folder."""
    with socket.socket() as held, pytest.MonkeyPatch.context() as patch:
        held.bind(("127.0.0.1", 0))
        for service in ("KEGG", "BIOMODELS"):
            patch.setenv(f"SYMBIO_{service}_URL", f"http://127.0.0.1:{held.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("SYMBIO_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """Run the command line in this process."""

    def run(*words):
        capfd.readouterr()
        status = main([str(word) for word in words])
        return Run(status, *capfd.readouterr())

    return run
