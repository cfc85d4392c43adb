"""python -m kmdash: the `kmdash` command, for a checkout that is not installed."""

from kmdash.launcher import main

if __name__ == "__main__":
    main()
