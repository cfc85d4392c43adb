"""The dashboard: `streamlit run app.py`."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kmdash.paths import SITE
from kmdash.ui import server

PAGES = {
    "curves": "stairs_2",
    "cohorts": "calendar_month",
    "compare": "compare_arrows",
    "forecast": "trending_down",
    "data": "table",
    "share": "ios_share",
    "learn": "school",
}


def main() -> None:
    server.load_dashboard()
    from kmdash.ui import shell

    st.set_page_config(page_title="Retention curves", page_icon=str(shell.ICON), layout="wide")
    pages = [
        st.Page(
            SITE / "pages" / f"{name}.py",
            title=name.title(),
            icon=f":material/{icon}:",
            url_path="home" if name == "curves" else name,
        )
        for name, icon in PAGES.items()
    ]
    # The first page answers at "/" alone, so a hidden one takes links to its name.
    alias = st.Page(lambda: st.switch_page(pages[0]), url_path="curves", visibility="hidden")
    shell.run(st.navigation([*pages, alias], position="top"), dict(zip(PAGES, pages, strict=True)))
    server.first_page_shown.set()


# With a callable entry, a direct link to a page passes through main() even on a fresh server.
app = st.App(main, lifespan=server.lifespan, routes=server.ROUTES, middleware=server.MIDDLEWARE)

if get_script_run_ctx(suppress_warning=True):  # Run as a plain script, as AppTest does.
    main()
