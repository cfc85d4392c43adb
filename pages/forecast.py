"""Forecast: a projection with its range, its back-test, and what people are worth."""

from kmdash.figures.forecast import residuals_figure
from kmdash.outlook import Outlook
from kmdash.stories.back_test import back_test_story
from kmdash.stories.forecast import forecast_story, forecast_title
from kmdash.stories.models import fits_frame, models_table
from kmdash.stories.value import leavers_story, value_story
from kmdash.ui import forecast_controls as controls
from kmdash.ui import show
from kmdash.ui.frame import open_page, ready_study

study = ready_study()
outlook = Outlook(study)

open_page(forecast_title(study), forecast_story)
controls.forecast_controls(outlook)
show.story(forecast_story(study), "projection")

show.heading("Would it have worked? A back-test")
controls.cut_control(outlook)
with show.refusals():
    show.story(back_test_story(study), "back-test")

show.heading("What they are worth")
controls.value_controls(outlook)
with show.refusals():
    show.story(value_story(study), "value")

show.heading("Who is about to leave")
controls.periods_control()
with show.refusals():
    show.story(leavers_story(study), "leavers")

with show.fold("All models: parameters, AIC and residuals", ":material/function:") as fold:
    if fold.open:
        show.table(models_table(outlook, outlook.focus))
        fits = list(outlook.forecast(outlook.focus).fits.values())
        show.chart(residuals_figure(outlook.focus, fits, study.words), "residuals")
        show.download_csv("Every group's fits", lambda: fits_frame(study), "fits")
