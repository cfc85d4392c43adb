import inspect

import pytest

import kmcore
from kmcore import compare, models, regression

FUNCTIONS = {
    member
    for package in (kmcore, compare, models, regression)
    for name in package.__all__
    if inspect.isfunction(member := getattr(package, name))
}
METHODS = {
    getattr(owner, name)
    for owner, names in {
        kmcore.Counts: ["as_whole_periods"],
        kmcore.Curve: ["to_frame", "points", "at", "quantile", "restricted_mean"],
        regression.CoxModel: ["to_frame", "survival"],
        models.Fit: ["survival", "band", "median"],
        models.Forecast: ["projection", "fit_of"],
    }.items()
    for name in names
}


@pytest.mark.parametrize(
    "function", sorted(FUNCTIONS | METHODS, key=lambda f: f.__name__), ids=lambda f: f.__name__
)
def test_a_public_function_states_its_parameters_its_result_and_an_example(function):
    text, _, example = inspect.getdoc(function).partition("Examples\n")
    lines = set(text.splitlines())
    assert set(inspect.signature(function).parameters) - {"self"} <= lines
    assert "Returns" in lines
    assert ">>> " in example
    assert f"{function.__name__}(" in example
