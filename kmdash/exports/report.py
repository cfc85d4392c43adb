"""The report as one HTML file, with live charts and no use of the network."""

import base64
import hashlib
from functools import cache
from html import escape
from pathlib import Path

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from kmdash.exports.contents import ABOUT, contents
from kmdash.figures.screen.layout import POINTING_SCRIPT, chart_config
from kmdash.figures.screen.render import to_plotly
from kmdash.findings import markup
from kmdash.findings.provenance import caveats, reading_line
from kmdash.findings.slide import Slide
from kmdash.results.study import Study

_HERE = Path(__file__).parent


def report(study: Study) -> bytes:
    held = contents(study)
    about = "".join(
        f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in held.about.items()
    )
    style = markup.STYLE + (_HERE / "report.css").read_text(encoding="utf-8")
    script, policy = _script_and_policy()
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(held.title)}</title>
<style>{style}</style>
</head>
<body>
<main>
{markup.title(held.title)}
{"".join(map(_section, held.slides))}
<section class="together">{markup.title(ABOUT, 2)}<dl class="km-about">{about}</dl></section>
</main>
<script>{script}</script>
</body>
</html>
""".encode()


def _section(slide: Slide) -> str:
    finding, chart = slide.finding, ""
    if finding.chart is not None:
        # As an attribute, users' text is never part of a script.
        figure = to_json_plotly(to_plotly(finding.chart).to_dict() | {"config": chart_config()})
        chart = f'<div class="chart" data-figure="{escape(figure)}"></div>'
    lead = (
        markup.slide_heading(slide.subject, *slide.heading, slide.pin.remark.strip(), level=2)
        + markup.key_figures(finding.key_figures)
        + chart
        + markup.notes(finding.notes)
        + markup.chips(reading_line(slide.study), caveats(slide.study))
    )
    table = f'<div class="together">{markup.table(finding.table)}</div>' if finding.table else ""
    if not chart:
        return f'<section class="together">{lead}{table}</section>\n'
    return f'<section><div class="together">{lead}</div>{table}</section>\n'


@cache
def _script_and_policy() -> tuple[str, str]:
    """The page may run this one script, and fetch nothing."""
    script = "\n;".join(
        [get_plotlyjs(), POINTING_SCRIPT, (_HERE / "report.js").read_text(encoding="utf-8")]
    )
    script = script.replace("\r\n", "\n")  # As a browser does, before it takes the digest.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return script, (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
