"""Data: how the file was read, the editor with the curve beside it, and the account of rows."""

import streamlit as st

from kmdash.findings import markup
from kmdash.findings.provenance import caveats, source_text
from kmdash.ui import editor, query_to_copy, question, reading, second_table, show, state

study = state.study()
readable = study.reading.lifetimes is not None

st.html(markup.title("Data") + markup.chips(source_text(study), caveats(study) if readable else []))
with st.container(key="how-it-was-read"):
    show.text(f"{study.reading.sentence} {study.tables.joined.sentence}".strip())

table_side, chart_side = st.columns([13, 8], gap="small")
with table_side:
    editor.grid()
# Messages go below and beside the editor, so that it does not move while someone types.
with chart_side, show.refusals():
    question.obstacle(study)
    if readable:
        editor.preview(study)
    show.notes(
        *(n for n in study.reading.notes if not readable or n not in study.reading.cautions),
        *filter(None, [study.data.source.credit]),
    )

second_table.section(study)

show.heading("Change how it is read")
reading.choices_section(study)

if readable:
    show.heading("Every row accounted for")
    reading.rows_section(study)

with show.fold("Too big to upload? Count it where it lives", ":material/database:") as fold:
    if fold.open:
        query_to_copy.query_section(study)
