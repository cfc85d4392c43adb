"""A dashboard on lifelines, with caching: curves, bands, exponential fits and a log-rank test."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from lifelines import ExponentialFitter, KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test


def results(table: pd.DataFrame, level: float) -> tuple[go.Figure, float]:
    traces = []
    for name, members in table.groupby("group"):
        observed = KaplanMeierFitter(alpha=1 - level).fit(members.duration, members.event)
        times = observed.timeline
        model = ExponentialFitter().fit(members.duration, members.event, timeline=times)
        steps = observed.survival_function_.join(observed.confidence_interval_)
        traces += [go.Scatter(x=times, y=steps[part], name=name, line_shape="hv") for part in steps]
        traces.append(go.Scatter(x=times, y=model.survival_function_.iloc[:, 0], line_dash="dash"))
    test = multivariate_logrank_test(table.duration, table.group, table.event)
    return go.Figure(traces), test.p_value


upload = st.file_uploader("Data")
level = 0.99 if st.checkbox("Setting") else 0.95
if upload is not None:
    if upload.file_id not in st.session_state:
        st.session_state[upload.file_id] = (pd.read_csv(upload), {})
    data, by_level = st.session_state[upload.file_id]
    if level not in by_level:
        by_level[level] = results(data, level)
    st.plotly_chart(by_level[level][0])
    st.text(f"Log-rank p-value: {by_level[level][1]:.3g}")
