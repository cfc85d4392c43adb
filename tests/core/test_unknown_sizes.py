from dataclasses import replace

import numpy as np

import kmcore
from tests.cases import assert_close


def test_shares_give_a_curve_without_head_counts_variances_or_intervals():
    shares = replace(kmcore.from_cohorts([[100, 100, 50, 0]]), sizes_known=False)
    curve = kmcore.kaplan_meier(shares)
    points = curve.points([0, 1, 2, 3])
    assert points.survival.tolist() == [1, 1, 0.5, 0]
    assert np.isnan([points.at_risk, points.std_err, points.lower, points.upper]).all()
    assert np.isnan(curve.greenwood).all()
    assert curve.to_frame().drop(columns=["time", "survival"]).isna().all(axis=None)
    assert_close(curve.quantile(0.25), [2, None, None], 0)
    assert_close(curve.restricted_mean(1), [1, None, None], 0)
    assert_close(curve.restricted_mean(3), [2.5, None, None], 0)
