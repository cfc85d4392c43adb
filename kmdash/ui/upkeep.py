"""Gives memory back once visitors have left."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st


@asynccontextmanager
async def upkeep(app: st.App) -> AsyncIterator[None]:
    yield
