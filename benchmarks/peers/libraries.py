"""Times the peer libraries: `python -m benchmarks.peers.libraries ROWS FRACTIONAL GROUPS`."""

import json
import sys
from collections.abc import Callable

import pandas as pd
from lifelines import ExponentialFitter, KaplanMeierFitter, WeibullFitter
from lifelines.statistics import multivariate_logrank_test
from scipy import stats
from sksurv.nonparametric import kaplan_meier_estimator
from statsmodels.duration.survfunc import SurvfuncRight

from benchmarks.data import people
from benchmarks.measure import seconds


def one_curve(table: pd.DataFrame) -> dict[str, Callable[[], object]]:
    """Each gives the curve and its standard errors or intervals."""
    time, left = table.duration.to_numpy(), table.event.to_numpy() == 1
    return {
        "lifelines": lambda: KaplanMeierFitter().fit(time, left),
        "statsmodels": lambda: SurvfuncRight(time, left),
        "scipy": lambda: stats.ecdf(
            stats.CensoredData.right_censored(time, ~left)
        ).sf.confidence_interval(),
        "scikit-survival": lambda: kaplan_meier_estimator(left, time, conf_type="log-log"),
    }


def whole_analysis(table: pd.DataFrame) -> None:
    for _, rows in table.groupby("group"):
        for fitter in (KaplanMeierFitter, ExponentialFitter, WeibullFitter):
            fitter().fit(rows.duration, rows.event)
    multivariate_logrank_test(table.duration, table.group, table.event)


if __name__ == "__main__":
    rows, fractional, groups = map(int, sys.argv[1:])
    data = people(rows, bool(fractional), groups)
    works = one_curve(data) if groups == 1 else {"lifelines": lambda: whole_analysis(data)}
    print(json.dumps({name: seconds(work) for name, work in works.items()}))
