"""A table in a database becomes the bytes of a file, for the one reader."""

from kmcore.database.connection import Database
from kmcore.database.fetching import Fetched, Unsettled, fetch_table

__all__ = ["Database", "Fetched", "Unsettled", "fetch_table"]
