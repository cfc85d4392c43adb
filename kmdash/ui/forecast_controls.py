"""The controls of the Forecast page."""

import streamlit as st

from kmcore.display import number
from kmcore.models import MODELS
from kmcore.units import DAYS_IN
from kmdash.results.forecasts import Forecasts
from kmdash.results.study import Study
from kmdash.ui import fields, state

_EVERYONE = ""
"""No group has an empty label."""


def projection_controls(study: Study) -> None:
    forecasts, counts = Forecasts(study), study.everyone.counts
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(forecasts.lines) > 1:
            names = {line.label: line.name for line in study.drawn} | {
                _EVERYONE: study.everyone.name
            }
            current = _EVERYONE if forecasts.focus is study.everyone else forecasts.focus.label
            fields.choice("Group", "forecasting.group", names, current, width=220)
        models = {name: model.title for name, model in MODELS.items()}
        fields.choice(
            "Model", "forecasting.model", models, placeholder="The recommended one", width=240
        )
        fields.time(
            f"Horizon, in {study.words.units}",
            "forecasting.horizon",
            number(forecasts.usual_horizon),
            width=180,
        )
        if not study.as_read.whole_periods and (counts.whole_periods or counts.has_whole_times):
            st.toggle(
                "Whole periods",
                help=(
                    "Turn on if leaving at 3 means some time between 2 and 3, as with monthly "
                    "billing. This also allows the beta-geometric model."
                ),
                **state.bind("whole_periods", counts.whole_periods),
            )


def cut_control(study: Study) -> None:
    forecasts = Forecasts(study)
    label = f"Hide everything after {study.words.unit or 'time'}"
    fields.time(label, "forecasting.cut", number(forecasts.cut(forecasts.focus)), width=220)


def value_controls(study: Study) -> None:
    forecasts, settings = Forecasts(study), study.view.forecasting
    lifetimes, words = study.lifetimes, study.words
    columns = [
        n
        for n in lifetimes.columns
        if n not in (*lifetimes.outcome_columns, lifetimes.id_column, lifetimes.cohort_column)
    ]
    table = study.table
    columns = [name for name in columns if name in table.columns and table[name].holds_numbers]
    column = settings.revenue_column if settings.revenue_column in columns else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fields.amount(
            f"Revenue per {forecasts.period_name}",
            "forecasting.revenue",
            "Type an amount",
            disabled=bool(column),
            width=190,
        )
        if columns:
            fields.choice(
                "Or each group's mean of",
                "forecasting.revenue_column",
                columns,
                placeholder="A column",
                width=200,
            )
        fields.time(
            f"Paid every … {words.units}",
            "forecasting.pay_every",
            number(forecasts.usual_pay_every),
            width=170,
        )
        if words.unit not in DAYS_IN:
            fields.amount("Payments a year", "forecasting.periods_per_year", width=150)
        rate = state.control(
            "discount",
            round(100 * settings.discount_rate, 6),
            lambda new: state.change("forecasting.discount_rate", new / 100),
        )
        st.number_input("Discount, % a year", 0.0, 100.0, step=1.0, format="%g", width=150, **rate)


def periods_control(study: Study) -> None:
    st.number_input("Periods ahead", 1, 120, width=150, **state.bind("forecasting.periods_ahead"))
