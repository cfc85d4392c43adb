"""Forecast: a projection with its range, its back-test, and what people are worth."""

from kmdash.figures.forecast import residuals_figure
from kmdash.findings.back_test import back_test_story
from kmdash.findings.forecast import forecast_story, forecast_title
from kmdash.findings.models import fits_frame, models_table
from kmdash.findings.value import leavers_story, value_story
from kmdash.results.forecasts import Forecasts
from kmdash.ui import forecast_controls as controls
from kmdash.ui import show
from kmdash.ui.frame import open_page, ready_study

study = ready_study()
forecasts = Forecasts(study)

open_page(forecast_title(study), forecast_story)
controls.forecast_controls(forecasts)
show.story(forecast_story(study), "projection")

show.heading("Would it have worked? A back-test")
controls.cut_control(forecasts)
with show.refusals():
    show.story(back_test_story(study), "back-test")

show.heading("What they are worth")
controls.value_controls(forecasts)
with show.refusals():
    show.story(value_story(study), "value")

show.heading("Who is about to leave")
controls.periods_control()
with show.refusals():
    show.story(leavers_story(study), "leavers")

with show.fold("All models: parameters, AIC and residuals", ":material/function:") as fold:
    if fold.open:
        show.table(models_table(forecasts, forecasts.focus))
        fits = list(forecasts.forecast(forecasts.focus).fits.values())
        show.chart(residuals_figure(forecasts.focus, fits, study.words), "residuals")
        show.download_csv("Every group's fits", lambda: fits_frame(study), "fits")
