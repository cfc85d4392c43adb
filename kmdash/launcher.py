"""The `kmdash` command."""

import sys

from streamlit.web.cli import main as streamlit

from kmdash.paths import SITE


def main() -> None:
    """Start the dashboard, passing every argument on to `streamlit run`."""
    streamlit(["run", str(SITE / "app.py"), *sys.argv[1:]], prog_name="streamlit")
