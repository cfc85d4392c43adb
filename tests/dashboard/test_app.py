"""Every page with every sample and with odd data: a result or a sentence, never a traceback."""

import re

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.testing.v1 import AppTest

from kmcore.grouping import Filter, Split
from kmdash.analysis.samples import SAMPLES, empty_table, sample
from kmdash.findings.topics import TOPICS
from kmdash.paths import SITE
from kmdash.ui.state import Session
from tests.dashboard.studies import ODD_FILES, study_of


def opened(analysis):
    # Beside a pages/ folder, AppTest would skip app.py on a page switch.
    script = f"import runpy; runpy.run_path({str(SITE / 'app.py')!r})"
    app = AppTest.from_string(script, default_timeout=60)
    app.session_state["session"] = Session(analysis)
    for fold in (
        "Life table: the arithmetic, step by step",
        "Tests of each pair",
        "All models: parameters, AIC and residuals",
        "Group names and colours",
    ):
        app.session_state[f"fold {fold}"] = True
    return checked(app.run())


def checked(app):
    assert not app.exception
    text = " ".join(
        re.sub(r"<(style|script)>.*|<[^>]*>", " ", element.proto.body, flags=re.S)
        for element in app.get("html")
    )
    assert not re.search(r"\b(nan|inf|None)\b|\.0*[1-9]\d{9}", text)
    return app


def analysis_in(app):
    return app.session_state["session"].analysis


def visit_every_page(analysis):
    app = opened(analysis)
    for page in ("data", "forecast", "compare"):
        checked(app.switch_page(SITE / "pages" / f"{page}.py").run())
    for question in [*TOPICS, None]:
        if question is None or (TOPICS[question].page, TOPICS[question].follows) == (
            "compare",
            None,
        ):
            app.session_state["session"].analysis = analysis_in(app).set("question", question)
            checked(app.run())
    assert analysis_in(app) == analysis.set("page", "compare")


@pytest.mark.parametrize("name", SAMPLES)
def test_samples(name):
    assert opened(sample(name)).get("plotly_chart")
    visit_every_page(sample(name))


@pytest.mark.parametrize("name", ODD_FILES)
def test_odd_files(name):
    study = study_of(ODD_FILES[name], forecasting__revenue=10.0)
    if name == "sixty groups":
        study = study_of(ODD_FILES[name], splits=(Split("group"),))
    assert study.reading.lifetimes is not None
    visit_every_page(study.analysis)


@pytest.mark.parametrize("shape", ["cohorts", "durations"])
def test_empty_tables(shape):
    visit_every_page(empty_table(shape))


def test_a_file_that_cannot_be_read_leaves_the_work_untouched():
    app = opened(sample("TV show"))
    app.sidebar.file_uploader[0].set_value(("empty.csv", b"", "text/csv")).run()
    assert "unchanged" in app.error[0].value
    assert analysis_in(app).data.source.name == "TV show"


def test_a_click_sent_before_the_new_page_arrived_does_not_bring_old_settings_back():
    app = opened(sample("Subscribers (synthetic)").set("display.flipped", True))
    # A browser sends every field's value with a click, but no button that was not pressed.
    sent = app._tree.get_widget_states().widgets
    on_its_way = WidgetStates(widgets=[one for one in sent if not one.HasField("trigger_value")])
    app.sidebar.file_uploader[0].set_value(("a.csv", b"days,event\n3,1\n5,0\n", "text/csv")).run()
    new = analysis_in(app)
    assert new.data.source.name == "a.csv"
    assert analysis_in(checked(app._run(on_its_way))) == new


def test_filters_and_groups_hold_on_every_page():
    app = opened(sample("Subscribers (synthetic)"))
    app.selectbox("split 1").select("channel").run()
    app.multiselect("filter columns").select("plan").run()
    app.multiselect("filter plan").select("Annual").run()
    for page in ("data", "compare", "forecast", "share"):
        checked(app.switch_page(SITE / "pages" / f"{page}.py").run())
        assert any("Only: plan is Annual" in element.proto.body for element in app.get("html"))
    assert analysis_in(app).view.filters == (Filter("plan", ("Annual",)),)
    assert analysis_in(app).view.splits == (Split("plan"), Split("channel"))


def test_a_filter_that_leaves_nobody_can_be_removed():
    analysis = sample("Lung cancer study").set("filters", (Filter("age", low=200),))
    app = opened(analysis)
    assert "Nobody passes" in app.info[0].value
    assert app.multiselect("filter columns").unselect("age").run().get("plotly_chart")


def test_changing_the_unit_of_dates_keeps_the_horizon_the_same_moment():
    app = opened(sample("Start and end dates (synthetic)").set("display.horizon", 12.0))
    app.selectbox("unit").select("day").run()
    assert analysis_in(app).view.display.horizon == 365.25
