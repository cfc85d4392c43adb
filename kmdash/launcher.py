"""The `kmdash` command. Each part imports only what it needs."""

import sys

from kmdash.paths import SITE


def main() -> None:
    """Run `kmdash export`, or start the dashboard and pass every argument on to `streamlit run`."""
    if sys.argv[1:2] == ["export"]:
        from kmdash import export_command

        sys.exit(export_command.main(sys.argv[2:]))
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(SITE / "app.py"), *sys.argv[1:]], prog_name="streamlit")
