"""`python -m superfarmer_math` is the `superfarmer` command."""

from superfarmer_math.cli import run

if __name__ == "__main__":
    run()
