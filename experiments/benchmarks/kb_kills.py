"""Kill 200 writers of a knowledge base at random moments, and race two of them."""

import sys
import tempfile
from pathlib import Path

from tests.oracles.kb_kills import kills, race


def main():
    with tempfile.TemporaryDirectory() as name:
        outcomes = kills(Path(name), 200)
        for (state, left), count in sorted(outcomes.items()):
            print(f"{count:4} kills left the {state} state, and {left} to tidy")
        whole = race(Path(name) / "race", 10)
        print(f"Two writers, 10 rounds each: {'all 20 arrived, and replay agrees' if whole else 'BROKEN'}")
    return int(not whole or any(state == "BROKEN" for state, _ in outcomes))


if __name__ == "__main__":
    sys.exit(main())
