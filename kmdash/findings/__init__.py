"""What each page has to say: sentences, key figures, a chart and tables, without Streamlit."""
