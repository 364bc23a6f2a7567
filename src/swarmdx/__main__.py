"""`python -m swarmdx`."""

from swarmdx.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
