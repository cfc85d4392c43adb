"""Studies of small files."""

from kmdash.analysis.settings import Analysis, Source
from kmdash.figures.screen.render import to_plotly
from kmdash.findings.topics import TOPICS
from kmdash.results.study import Study

_OF_OTHER_SHAPES = {"revenue", "activity"}
TOPICS_OF_DATES = [
    key for key, topic in TOPICS.items() if _OF_OTHER_SHAPES.isdisjoint([key, topic.follows])
]


def study_of(text, **settings):
    """Settings are paths with __ for the dot: display__level=0.9."""
    analysis = Analysis.of(Source("data.csv", text.encode()))
    for path, value in settings.items():
        analysis = analysis.set(path.replace("__", "."), value)
    return Study(analysis)


def told(topic, study):
    return TOPICS[topic].tell(study)


def counted(*rows, unit="months"):
    """A file from (group, time, left, how many) rows."""
    return "\n".join([f"group,{unit},churned,count", *(",".join(map(str, row)) for row in rows)])


def traces(chart):
    """By name. Plotly packs arrays for the browser, so they are taken before that."""
    return {trace.get("name"): trace for trace in to_plotly(chart)._data}


STATUSES = "months,status,count\n2,Resigned,20\n4,Dismissed,40\n6,Resigned,10\n12,Active,30\n"
ODD_FILES = {
    "one person": "duration,event\n4,1\n",
    "nobody left": counted(("a", 3, 0, 40), ("b", 5, 0, 40)),
    "all at time zero": counted(("a", 0, 1, 40), ("b", 0, 0, 40), ("b", 0, 1, 4)),
    "all times equal": counted(("a", 5, 1, 40), ("b", 5, 1, 20), ("b", 5, 0, 20)),
    "one event": counted(("a", 2, 1, 1), ("a", 9, 0, 50), ("b", 9, 0, 50)),
    "a group of one": counted(("a", 2, 1, 20), ("a", 5, 1, 20), ("a", 9, 0, 50), ("b", 3, 1, 1)),
    "censored before any event": counted(("a", 5, 1, 20), ("a", 9, 0, 50), ("b", 1, 0, 50)),
    "a million tied rows": counted(
        ("a", 1, 1, 400_000), ("a", 2, 0, 100_000), ("b", 1, 1, 100_000), ("b", 2, 0, 400_000)
    ),
    "milliseconds": "duration,event,group\n"
    + "".join(f"{n * n * 86_400_000},{n % 3 > 0},{n % 2}\n" for n in range(1, 90)),
    "tiny times": "duration,event,group\n"
    + "".join(f"{n * 1e-7:.8f},{n % 3 > 0},{n % 2}\n" for n in range(1, 90)),
    "a gap before late entrants": "duration,event,entry,group\n2,1,0,a\n8,1,5,a\n9,0,5,a\n"
    + "".join(f"{n},{n % 2},0,b\n" for n in range(1, 40)),
    "all enter late": "duration,event,entry,group\n"
    + "".join(f"{10 + n},{n % 3 > 0},5,{n % 2}\n" for n in range(80)),
    "shares without sizes": (
        "Cohort,Month 0,Month 1,Month 2,Month 3\n2024-01,100%,80%,70%,65%\n"
        "2024-02,100%,75%,60%,\n2024-03,100%,70%,,\n"
    ),
    "only period zero": "Cohort,Day 0,Day 1\nA,100,\nB,50,\n",
    "skipped periods": "Cohort,Day 0,Day 1,Day 7,Day 30\nJan,1000,500,300,200\nFeb,900,400,220,\n",
    "sixty groups": "duration,event,group\n"
    + "".join(f"{1 + n * 7 % 31},{n % 7 > 2},g{n % 60}\n" for n in range(1500)),
    "one start date": "id,start_date,end_date\n"
    + "".join(f"{n},2024-01-01,{f'2024-02-{n + 1:02}' if n < 20 else ''}\n" for n in range(50)),
}
