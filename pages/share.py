"""Share: the pins, the documents made of them, the picture, the script and the saved analysis."""

import streamlit as st

from kmcore import DataError
from kmdash.results.memo import attempt
from kmdash.ui import share_cards as cards
from kmdash.ui import show, state
from kmdash.ui.frame import open_page, ready_study
from kmdash.ui.pins import pin_list

study = state.study()
if study.reading.lifetimes is None and not study.table_without_curve:
    cards.save_card(study)  # Work that gives no curve yet can be saved all the same.
ready_study(needs_curve=False)
curve = attempt(lambda: study.everyone)

open_page("Share the results")
pin_list(study)
if study.analysis.pins or study.table_without_curve or not isinstance(curve, DataError):
    cards.documents(study)
    show.notes(
        "These and the picture state the data's name, the filters, the rows set aside and the "
        "method. They hold no individual rows."
    )
else:
    show.problem(str(curve))
refreshing, saving = st.columns(2)
with refreshing:
    cards.replace_card()
with saving:
    cards.save_card(study)
if not isinstance(curve, DataError):
    cards.picture_card(study)
    cards.code_section(study)
