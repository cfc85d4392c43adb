"""Share: the report, the deck, the workbook, the picture, the script and the saved analysis."""

import streamlit as st

from kmcore import DataError
from kmdash.results.memo import attempt
from kmdash.ui import share_cards as cards
from kmdash.ui import show, state
from kmdash.ui.frame import open_page, ready_study

if isinstance(attempt(lambda: state.study().everyone), DataError):
    cards.save_card(state.study())  # Work that gives no curve yet can be saved all the same.
study = ready_study()
_ = study.everyone  # Without a curve the page ends here, and says why.

open_page("Share the results")
cards.documents(study)
show.notes(
    "These and the picture state the data's name, the filters, the rows set aside and the "
    "method. They hold no individual rows."
)
picture, keeping = st.columns([2.04, 1])
with picture:
    cards.picture_card(study)
with keeping:
    cards.save_card(study)
    cards.replace_card(study)
cards.code_section(study)
