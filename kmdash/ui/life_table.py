"""The life table, folded away under the summary."""

from functools import partial

import streamlit as st

from kmdash.results.life_tables import life_table
from kmdash.results.study import Study
from kmdash.ui import fields, show, state
from kmdash.wording import capitalised

ROWS_A_PAGE = 1000


def life_table_section(study: Study) -> None:
    with show.fold("Life table: the arithmetic, step by step", ":material/calculate:") as fold:
        if fold.open:
            _life_table(study)


def _life_table(study: Study) -> None:
    words, lines = study.words, study.and_everyone(study.lines)
    step = f"the share who stayed is 1 − {words.left} ÷ at risk"
    if words.amount:
        step = f"the share of {words.amount} kept is 1 − amount lost ÷ amount at risk"
    show.text(f"At each step, {step}. Multiplying those shares, down the table, gives the curve.")
    screen, key = state.session().screen, "life table"
    line = next((line for line in lines if study.key_of(line.label) == screen.get(key)), lines[-1])
    names = {study.key_of(other.label): other.name for other in lines}
    fields.select(
        "Group", names, key, study.key_of(line.label), partial(screen.__setitem__, key), width=320
    )
    frame = study.memo(life_table, line)
    pages = -(-len(frame) // ROWS_A_PAGE)
    first = (st.pagination(pages) - 1) * ROWS_A_PAGE if pages > 1 else 0
    column = st.column_config.NumberColumn
    st.dataframe(
        frame.iloc[first : first + ROWS_A_PAGE].drop(columns="std_err"),
        hide_index=True,
        placeholder="–",
        column_config={
            "time": column(capitalised(words.unit or "time")),
            "at_risk": column("At risk", format="localized"),
            "left": column(capitalised(words.left), format="localized"),
            "censored": column(
                "Last seen",
                format="localized",
                help="Censored: still there, and not followed further.",
            ),
            "share_who_stayed": column(
                "Share kept" if words.amount else "Share who stayed", format="percent"
            ),
            "amount_at_risk": column("Amount at risk", format="localized"),
            "amount_lost": column("Amount lost", format="localized"),
            "running_product": column("Running product", format="percent"),
            "lower": column(f"{words.interval}, from", format="percent"),
            "upper": column("to", format="percent"),
        },
    )
