"""Prints the benchmarks as Markdown. Name parts to run only those."""

import argparse
import os
import platform

from playwright.sync_api import sync_playwright

from benchmarks import command_line, cox, dashboard, databases, estimator, features, visitors
from tests.harness import launch_chromium

PLAIN = {"estimator": estimator.run, "cox": cox.run, "command-line": command_line.run}
IN_BROWSER = {
    "dashboard": dashboard.run,
    "features": features.run,
    "visitors": visitors.run,
    "databases": databases.run,
    "trino": databases.run_trino,
}
ONLY_BY_NAME = {"trino"}


def main() -> None:
    every = [*PLAIN, *IN_BROWSER]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(every))
    parts = parser.parse_args().parts or [part for part in every if part not in ONLY_BY_NAME]
    if unknown := set(parts) - set(every):
        parser.error(f"There is no part {', '.join(unknown)}.")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for part in parts:
        if part in PLAIN:
            PLAIN[part]()
        else:
            with sync_playwright() as playwright:
                IN_BROWSER[part](launch_chromium(playwright))


main()
