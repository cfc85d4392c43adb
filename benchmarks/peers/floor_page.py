"""The least that a Streamlit page costs: an ignored upload, one switch and twelve short lines."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

uploaded = st.file_uploader("Data") is not None
switched = st.checkbox("Setting")
if uploaded:
    days = np.arange(730)
    chart = go.Figure()
    for mean_life in 100 * (1 + switched) + 9 * np.arange(12):
        chart.add_scatter(x=days, y=np.exp(-days / mean_life), line_shape="hv")
    st.plotly_chart(chart)
