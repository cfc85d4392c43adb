"""Plotly figures. They import no Streamlit, so the screen and every export draw alike."""
