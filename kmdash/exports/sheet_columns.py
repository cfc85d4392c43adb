"""How a workbook heads and formats the columns of the results' frames."""

from kmdash.wording import Wording, capitalised

_SHARE, _COUNT, _DECIMAL, _PLAIN = "0.00%", "#,##0", "#,##0.000", "General"
_P_VALUE = '[=0]"< 1E-300";[<0.001]0.0E+00;0.0000'
_MONEY = "#,##0.00"


def column_format(name: str, words: Wording) -> tuple[str, str]:
    """The heading and the number format for a column of the frames."""
    stem, _, edge = name.rpartition("_")
    if edge in ("lower", "upper"):
        kind = "range" if stem.endswith("_range") else words.interval
        heading, pattern = (
            column_format(stem.removesuffix("_range"), words) if stem else ("", _SHARE)
        )
        end = f"{kind} {'from' if edge == 'lower' else 'to'}"
        return ", ".join(filter(None, [heading, end])), pattern
    if stem in ("share_at", "count_at"):
        return capitalised(words.moment(float(edge))), _SHARE if stem == "share_at" else _COUNT
    if stem == "retention_at":
        return f"{capitalised(words.stayed)} at {words.at(float(edge))}", _SHARE
    known = {
        "people": (capitalised(words.people), _COUNT),
        "left": (capitalised(words.left), _COUNT),
        "median": (f"Median ({words.units})", "#,##0.00"),
        "exponential_rate": (f"Exponential rate per {words.unit or 'time unit'}", "0.00000"),
        "exponential_half_life": (f"Exponential half-life ({words.units})", _DECIMAL),
        "time": (capitalised(words.unit or "time"), _PLAIN),
        "at_risk": ("At risk", _COUNT),
        "censored": ("Last seen (censored)", _COUNT),
        "share_who_stayed": ("Share who stayed", _SHARE),
        "running_product": ("Running product", _SHARE),
        "std_err": ("Standard error", _SHARE),
        "horizon": (f"Horizon ({words.units})", _PLAIN),
        "retention_difference": ("Gap in retention", "+0.00%;-0.00%;0.00%"),
        "time_gained": (f"{capitalised(words.units)} gained", _DECIMAL),
        "hazard_ratio": ("Hazard ratio", _DECIMAL),
        "adjusted_difference": ("Adjusted gap", "+0.00%;-0.00%;0.00%"),
        "part_of_gap": ("Part of the gap that goes with those columns", "0%"),
        "p_value_of_all_groups": ("p of all groups", _P_VALUE),
        "statistic": ("χ²", _DECIMAL),
        "df": ("Degrees of freedom", _COUNT),
        "p_value": ("p", _P_VALUE),
        "holm": ("p with Holm's correction", _P_VALUE),
        "log_likelihood": ("Log-likelihood", _DECIMAL),
        "aic": ("AIC", _DECIMAL),
        "largest_gap": ("Largest gap to the curve", _SHARE),
        "churn_rate": ("Churn rate", _SHARE),
        "annual_rate": ("Churn rate over a year", _SHARE),
        "expected": ("Expected to leave", "#,##0.0"),
        "ratio": ("Rate against earlier cohorts", _DECIMAL),
        "gross": ("Gross revenue retention", _SHARE),
        "net": ("Net revenue retention", _SHARE),
        "share": ("Share", _SHARE),
        "kaplan_meier": ("Kaplan-Meier", _SHARE),
        "start": (f"From ({words.units})", _PLAIN),
        "end": (f"To ({words.units})", _PLAIN),
        "active": ("Active", _COUNT),
        "revenue_lost": ("Revenue lost", _MONEY),
        "lifetime": (f"Lifetime ({words.units})", _DECIMAL),
        "pays": ("Pays each period", _MONEY),
        "lifetime_value": ("Lifetime value", _MONEY),
        "forecast": ("Forecast", _SHARE),
        "observed": ("Observed", _SHARE),
        "survival": (capitalised(words.stayed), _SHARE),
        "reference_survival": (f"{capitalised(words.stayed)} in the reference", _SHARE),
        "allowing_for_size": ("Allowing for size", _SHARE),
        "back_test_miss": ("Mean back-test miss", _SHARE),
    }
    return known.get(name, (capitalised(name.replace("_", " ")), _PLAIN))
