"""Would the forecast have worked? What the models said at a cut, against what happened."""

from kmcore.display import listed, number, percent
from kmcore.models import MODELS
from kmdash.figures.forecast import back_test_figure
from kmdash.findings.finding import Finding, TextTable
from kmdash.findings.forecast import table_by_group, who
from kmdash.results.forecasts import Forecasts, Trial
from kmdash.results.memo import attempt
from kmdash.results.study import ShownGroup, Study


def back_test_finding(study: Study) -> Finding:
    forecasts, words = Forecasts(study), study.words
    line = forecasts.focus
    test = forecasts.back_test(line)
    by_miss = sorted(test.misses, key=lambda name: abs(test.misses[name]))
    best, worst = (
        f"{MODELS[name].title}, {abs(100 * test.misses[name]):.1f} points off"
        for name in (by_miss[0], by_miss[-1])
    )
    low, high = test.low[-1], test.high[-1]
    verdict = (
        f"Knowing only the data up to {words.moment(test.cut)}, the range for {who(line, study)} "
        f"at {words.at(test.time)} "
        f"would have been {percent(low)} to {percent(high)}. It turned out to be "
        f"{percent(test.actual)}, "
        f"{'inside' if test.is_covered else 'outside'} that range."
    )
    note = f"Closest: {best}. Furthest: {worst}. " if len(by_miss) > 1 else ""
    note += (
        "One cut can flatter a model by luck, so the recommendation rests on several, and the "
        "forecast carries a range."
    )
    if absent := [
        fit.title for name, fit in forecasts.forecast(line).fits.items() if name not in test.fits
    ]:
        note += f" {listed(absent)} could not be fitted on the data up to this cut."
    return Finding(
        verdict,
        back_test_figure(forecasts),
        [],
        [note],
        _misses_table(forecasts),
    )


def _misses_table(forecasts: Forecasts) -> TextTable:
    tests = [attempt(forecasts.back_test, line) for line in forecasts.tabled]
    models = [
        name for name in MODELS if any(isinstance(t, Trial) and name in t.misses for t in tests)
    ]

    def cells(line: ShownGroup) -> list[str]:
        test = forecasts.back_test(line)
        low, high = test.low[-1], test.high[-1]
        misses = [
            f"{100 * test.misses[name]:+z.1f}".replace("-", "−")
            if name in test.misses
            else "no fit"
            for name in models
        ]
        covered = "covered" if test.is_covered else "missed"
        return [
            f"{number(test.cut)} → {number(test.time)}",
            percent(test.actual, 1),
            f"{100 * low:.1f} to {percent(high, 1)} ({covered})",
            *misses,
        ]

    headings = [
        f"Cut → judged at ({forecasts.study.words.units})",
        "Happened",
        "Range given",
        *(MODELS[name].title for name in models),
    ]
    return table_by_group(
        forecasts,
        "",
        headings,
        cells,
        "Under each model: its forecast less what happened, in points.",
    )
