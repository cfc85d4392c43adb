"""Opening other data costs no work."""

import pytest
from streamlit.testing.v1 import AppTest

from kmcore.inputs import Edits
from kmdash.analysis.keeping.store import Store
from kmdash.analysis.settings import Analysis, Source
from kmdash.paths import SITE
from kmdash.ui.state import Session

PEOPLE = b"duration,event\n1,1\n2,0\n"
EDITS = Edits(cells={2: {"duration": "1.5"}})


@pytest.fixture
def session(tmp_path):
    session = Session(store=Store(tmp_path / "browsers" / "one"))
    session.analysis = Analysis.of(Source("people.csv", PEOPLE))
    return session


def opened(session, page):
    app = AppTest.from_string(
        f"import runpy; runpy.run_path({str(SITE / 'app.py')!r})", default_timeout=60
    )
    app.session_state["session"] = session
    return app.run().switch_page(SITE / "pages" / f"{page}.py").run()


def kept_edits(session):
    session.keeper.wait()
    analyses = [session.store.read(id)[0] for id in session.store.ids()]
    return sorted((each.data.edits for each in analyses), key=lambda edits: len(edits.cells))


@pytest.mark.parametrize("header", [b"duration,event\n", b"Cohort,Month 0,Month 1", b"a,b\n,\n\n"])
def test_a_file_with_only_a_header_is_refused(session, header):
    app = opened(session, "data")
    app.sidebar.file_uploader[0].set_value(("header.csv", header, "text/csv")).run()
    assert "unchanged" in app.error[0].value
    assert session.analysis.data.source.data == PEOPLE


def test_next_months_data_leaves_the_earlier_analysis(session):
    session.analysis = session.analysis.set("edits", EDITS).set("naming.title", "Mine")
    app = opened(session, "share")
    app.main.file_uploader[0].set_value(("next.csv", PEOPLE + b"3,1\n", "text/csv")).run()
    data = session.analysis.data
    assert (data.source.name, data.naming.title) == ("next.csv", "Mine")
    assert kept_edits(session) == [Edits(), EDITS]


@pytest.mark.parametrize(("edits", "expected"), [(EDITS, [Edits(), EDITS]), (Edits(), [Edits()])])
def test_another_separator_is_a_new_analysis_if_there_are_edits(session, edits, expected):
    session.analysis = session.analysis.set("edits", edits)
    app = opened(session, "data")
    app.session_state["fold Rarely needed"] = True
    app.run().selectbox("option delimiter").select("Semicolon")
    app.session_state["fold Rarely needed"] = True
    app.run()
    assert session.analysis.data.choices.delimiter == ";"
    assert kept_edits(session) == expected
