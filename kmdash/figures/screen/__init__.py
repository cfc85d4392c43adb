"""Charts drawn with plotly. It imports no Streamlit, so pages and exports draw alike."""
