"""Would the forecast have worked? What it said at a cut, against what happened."""

from kmcore import DataError
from kmcore.display import number, percent
from kmdash.figures.forecast import back_test_figure
from kmdash.findings.finding import Finding, TextTable
from kmdash.findings.forecast import share_range, table_by_group, who, without_focus
from kmdash.results.forecasts import Forecasts
from kmdash.results.memo import attempt
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study


def back_test_finding(study: Study) -> Finding:
    forecasts, words = Forecasts(study), study.words
    line = forecasts.focus
    table = _table(forecasts) if len(forecasts.tabled) > 1 else None
    if isinstance(test := attempt(forecasts.back_test, line), DataError):
        return without_focus(forecasts, test, table)
    verdict = (
        f"For {who(line, study)} at {words.at(test.time)}, the forecast would have been "
        f"{percent(test.value[-1])} (range {share_range(test.low[-1], test.high[-1])}), and it was "
        f"{percent(test.actual)}. That is {'inside' if test.is_covered else 'outside'} the range. "
        f"The forecast knew only the data up to {words.moment(test.cut)}."
    )
    return Finding(verdict, back_test_figure(forecasts), table=table)


def _table(forecasts: Forecasts) -> TextTable:
    def cells(line: ShownGroup) -> list[str]:
        test = forecasts.back_test(line)
        return [
            f"{number(test.cut)} → {number(test.time)}",
            f"{percent(test.value[-1], 1)} ({100 * test.low[-1]:.1f} to {100 * test.high[-1]:.1f})",
            percent(test.actual, 1),
            "yes" if test.is_covered else "no",
        ]

    cut = f"Cut → judged at ({forecasts.study.words.units})"
    headings = [cut, "Forecast", "Happened", "In the range"]
    return table_by_group(forecasts, "", headings, cells, "In brackets: the range.")
