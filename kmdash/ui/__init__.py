"""The Streamlit side: session state, controls and page parts."""
