"""Who stays longer, by how much, and how sure that is."""

from kmcore.compare.cox import hazard_ratios, stratified_hazard_ratios
from kmcore.compare.differences import gap_over_time, retention_difference, time_gained
from kmcore.compare.horizon import default_horizon, round_times
from kmcore.compare.logrank import (
    MAX_PAIRWISE_GROUPS,
    Pair,
    log_rank,
    pairwise_log_rank,
    stratified_log_rank,
    stratified_pairwise_log_rank,
)
from kmcore.compare.power import Sensitivity, sensitivity
from kmcore.compare.proportional import Proportionality, proportionality
from kmcore.compare.ranking import RankedColumn, Ranking, rank_columns, records_outcome
from kmcore.compare.rates import ChurnRates, churn_rates, rate_edges
from kmcore.compare.significance import ChiSquare
from kmcore.compare.strata import stratify
from kmcore.estimate import Band
from kmcore.follow_up import enough_at_risk, needed_at_risk

__all__ = [
    "MAX_PAIRWISE_GROUPS",
    "Band",
    "ChiSquare",
    "ChurnRates",
    "Pair",
    "Proportionality",
    "RankedColumn",
    "Ranking",
    "Sensitivity",
    "churn_rates",
    "default_horizon",
    "enough_at_risk",
    "gap_over_time",
    "hazard_ratios",
    "log_rank",
    "needed_at_risk",
    "pairwise_log_rank",
    "proportionality",
    "rank_columns",
    "rate_edges",
    "records_outcome",
    "retention_difference",
    "round_times",
    "sensitivity",
    "stratified_hazard_ratios",
    "stratified_log_rank",
    "stratified_pairwise_log_rank",
    "stratify",
    "time_gained",
]
