"""The controls of the Forecast page."""

from collections.abc import Callable
from typing import get_args

import streamlit as st

from kmcore.display import number
from kmcore.inputs.text.pay_periods import PayPeriod
from kmcore.models import MODELS
from kmcore.units import DAYS_IN
from kmdash.results.forecasts import Forecasts
from kmdash.results.losses import may_lack_leavers
from kmdash.results.paying import Paying
from kmdash.results.study import Study
from kmdash.ui import fields, show, state
from kmdash.wording import capitalised

_EVERYONE = ""
"""No group has an empty label."""


def losses_controls(study: Study) -> None:
    forecasts, must_ask = Forecasts(study), may_lack_leavers(study)
    is_unanswered = must_ask and study.data.holds_all_leavers is None

    def rare() -> None:
        _pay_every_field(forecasts)
        _currency_field(forecasts)
        if must_ask and not is_unanswered:
            _all_leavers_question(study)

    if is_unanswered:
        _all_leavers_question(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        period = forecasts.period_name
        label = show.plain(f"{capitalised(period)}s ahead") if period.isalpha() else "Periods ahead"
        st.number_input(label, 1, 120, width=140, **state.bind("forecasting.periods_ahead"))
        _revenue_fields(forecasts)
        _more(study, rare)


def value_controls(study: Study) -> None:
    forecasts, settings = Forecasts(study, leads_with_everyone=True), study.view.forecasting

    def rare() -> None:
        _group_field(forecasts)
        _pay_every_field(forecasts)
        _currency_field(forecasts)
        if study.words.unit not in DAYS_IN:
            fields.amount("Payments a year", "forecasting.periods_per_year")
        rate = settings.discount_rate
        _percent_field("Discount, % a year", "forecasting.discount_rate", rate, 0.0)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        _revenue_fields(forecasts)
        _percent_field("Margin, %", "forecasting.margin", settings.margin, 0.1, width=100)
        fields.amount("Acquisition cost", "forecasting.acquisition_cost", "For each", width=130)
        _horizon_field(forecasts)
        _more(study, rare)


def projection_controls(study: Study) -> None:
    forecasts = Forecasts(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _group_field(forecasts)
        _horizon_field(forecasts)
        _more(study)


def cut_control(study: Study) -> None:
    forecasts = Forecasts(study)
    label = f"Hide everything after {study.words.unit or 'time'}"
    fields.time(label, "forecasting.cut", number(forecasts.cut(forecasts.focus)), width=220)


def _more(study: Study, own: Callable[[], None] = lambda: None) -> None:
    """The rarely used settings: a question's own, and then those that all questions share."""
    box = st.popover("More", icon=":material/tune:", key="more forecast", on_change="rerun")
    if not box.open:  # A control that was made while it was hidden would show its default.
        return
    with box:
        own()
        models = {name: model.title for name, model in MODELS.items()}
        fields.choice("A single model", "forecasting.model", models, placeholder="All combined")
        forecasts = Forecasts(study)
        counts = forecasts.counts(study.everyone)
        can_be_whole = counts.whole_periods or counts.has_whole_times or forecasts.renewal
        if can_be_whole and not study.as_read.whole_periods:
            st.toggle(
                "Whole periods",
                help=(
                    "Turn on if leaving at 3 means some time between 2 and 3, as with monthly "
                    "billing. This also allows the beta-geometric model."
                ),
                **state.bind("whole_periods", counts.whole_periods),
            )


def _all_leavers_question(study: Study) -> None:
    answers = {True: "Yes, everyone", False: "No, only recent ones"}
    st.radio(
        show.plain(
            f"Does the file hold everyone who ever {study.words.left}? Many exports hold only "
            "recent leavers."
        ),
        answers,
        index=None,
        format_func=answers.__getitem__,
        horizontal=True,
        **state.bind("holds_all_leavers", options=[study.data.holds_all_leavers]),
    )


def _group_field(forecasts: Forecasts) -> None:
    study = forecasts.study
    if len(forecasts.lines) > 1:
        names = {line.label: line.name for line in study.drawn} | {_EVERYONE: study.everyone.name}
        current = _EVERYONE if forecasts.focus is study.everyone else forecasts.focus.label
        fields.choice("Group", "forecasting.group", names, current, width=220)


def _horizon_field(forecasts: Forecasts) -> None:
    label = f"Horizon, in {forecasts.study.words.units}"
    fields.time(label, "forecasting.horizon", number(forecasts.usual_horizon), width=145)


def _pay_every_field(forecasts: Forecasts) -> None:
    label = f"Paid every … {forecasts.study.words.units}"
    fields.time(label, "forecasting.pay_every", number(forecasts.usual_pay_every))


def _currency_field(forecasts: Forecasts) -> None:
    st.text_input("Currency sign", max_chars=6, **state.bind("naming.currency", forecasts.currency))


def _revenue_fields(forecasts: Forecasts) -> None:
    lifetimes, table = forecasts.study.lifetimes, forecasts.study.table
    taken = (*lifetimes.outcome_columns, lifetimes.id_column, lifetimes.cohort_column)
    columns = [
        name
        for name in lifetimes.columns
        if name not in taken and name in table.columns and table[name].holds_numbers
    ]
    fields.amount(
        f"Revenue per {forecasts.period_name}",
        "forecasting.revenue",
        "An amount",
        disabled=forecasts.settings.revenue_column in columns,
        width=150,
    )
    if columns:
        path, current = "forecasting.revenue_column", forecasts.settings.revenue_column
        fields.select(
            "Or from a column", columns, path, current, _take_column, "Choose one", width=190
        )
    if forecasts.settings.revenue_column in columns:
        fields.choice(
            "Which is per",
            "forecasting.revenue_per",
            get_args(PayPeriod),
            Paying(forecasts).period,
            placeholder=f"{forecasts.period_name}?",
            width=130,
        )


def _take_column(name: str | None) -> None:
    state.change("forecasting.revenue_per", None)
    state.change("forecasting.revenue_column", name)


def _percent_field(
    label: str, path: str, share: float, least: float, width: int | None = None
) -> None:
    shown = max(round(100 * share, 6), least)
    bound = state.control(path, shown, lambda new: state.change(path, new / 100))
    st.number_input(label, least, 100.0, step=1.0, format="%g", width=width or "stretch", **bound)
