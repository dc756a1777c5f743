"""The entry point of `python -m pyrank`."""

from pyrank.cli import main

if __name__ == "__main__":
    main(prog_name="pyrank")
