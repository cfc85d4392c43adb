"""Data too big to upload is counted where it lives."""

COUNTING_QUERY = """\
SELECT segment, duration_days, event, COUNT(*) AS count
FROM (
  SELECT
    plan AS segment,
    CASE WHEN CAST(ended_at AS DATE) <= CURRENT_DATE THEN CAST(ended_at AS DATE)
         ELSE CURRENT_DATE END - CAST(started_at AS DATE) AS duration_days,
    CASE WHEN CAST(ended_at AS DATE) <= CURRENT_DATE THEN 1 ELSE 0 END AS event
  FROM subscriptions
) AS lifetimes
GROUP BY segment, duration_days, event
"""
"""Reduces a table with a row for each person to a few rows for each group and day."""
