"""`python -m swarmdx`."""

from swarmdx.cli.main import run

if __name__ == "__main__":
    raise SystemExit(run())
