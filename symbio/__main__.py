"""Run the command line as `python -m symbio`."""

from symbio.cli.main import run

if __name__ == "__main__":
    run()
