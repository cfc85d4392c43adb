"""Why people leave: the share who had left for each of several competing reasons."""

from kmcore.reasons.incidence import Incidence, cumulative_incidence

__all__ = ["Incidence", "cumulative_incidence"]
