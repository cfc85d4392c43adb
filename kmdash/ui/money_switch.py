"""The switch from people to money, beside a page's title."""

import streamlit as st

from kmdash.findings.topics import Topic
from kmdash.results.study import Study
from kmdash.ui import fields, show, state


def money_switch(study: Study, topic: Topic | None) -> None:
    """Only where the data has amounts, and the topic can be told in them."""
    if topic is None or not topic.takes_money or not (names := study.amount_columns):
        return
    chosen = study.view.amount_column if study.view.amount_column in names else names[0]
    hint = show.plain(f"Weights each person by their {chosen}.")
    st.toggle("In money", help=hint, **state.bind("in_money"))
    if study.view.in_money:
        with st.popover("Amount", key="amount", on_change="rerun") as box:
            if box.open:
                fields.choice("Column", "amount_column", names, chosen)
                sign = study.measured.words.currency
                st.text_input("Currency sign", max_chars=6, **state.bind("naming.currency", sign))
