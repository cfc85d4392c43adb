"""The list of who is next. Only this page shows it."""

from functools import partial

import streamlit as st

from kmcore.display import number
from kmdash.findings import markup
from kmdash.findings.losses import ahead
from kmdash.findings.topics import Topic
from kmdash.results.losses import Losses
from kmdash.results.next_to_leave import AMOUNT, CHANCE, LOSS, next_to_leave, tenure_column
from kmdash.results.paying import Paying
from kmdash.results.study import Study
from kmdash.ui import show
from kmdash.wording import capitalised

_MOST_SHOWN = 10_000


def people_list(topic: Topic, study: Study) -> None:
    # The page's own spinner comes too late where much of the wait is the browser's.
    with show.progress() as report:
        if len(study.lifetimes) > show.MANY_ROWS:
            report(0.3, "Ranking people, and testing the list")
        finding, frame = topic.tell(study), next_to_leave(study, _MOST_SHOWN)
    losses = Losses(study)
    length, paying = ahead(losses, losses.periods), Paying(losses.forecasts)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.lead(finding))
        show.download_csv("Download the list", partial(next_to_leave, study), f"next {length}")
    sign = f" ({losses.forecasts.currency})" if losses.forecasts.currency else ""
    numbers = st.column_config.NumberColumn
    columns = {
        "rank": numbers("Rank"),
        "identifier": study.lifetimes.id_column,
        "row_in_file": numbers("Row in the file", format="plain"),
        tenure_column(study): numbers(f"Tenure, {study.words.units}"),
        CHANCE: numbers(f"Chance, next {length}", format="percent", step=0.001),
        AMOUNT: numbers(f"{capitalised(paying.name)} per {paying.per}{sign}", format="%,.2f"),
        LOSS: numbers(f"Expected loss{sign}", format="%,.2f"),
        "raised_by": "What raises it most",
    }
    st.dataframe(frame, height=340, hide_index=True, column_config=columns, placeholder="")
    notes = [*finding.notes, "The list names individuals, so no report, deck or workbook holds it."]
    if len(losses.today.rows) > _MOST_SHOWN:
        notes.append(f"The first {number(_MOST_SHOWN)} are shown, and the download has everyone.")
    show.notes(*notes)
