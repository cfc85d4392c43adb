"""Synthetic files of every shape with a known curve, and ways in which real exports differ."""

import io
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

FIRST_DAY = pd.Timestamp("2022-01-01")
DAYS, MONTHS, SILENCE = 900, 14, 30

HEADERS = {
    "person": ["customer_id", "Employee ID", "Member", "Kundennummer", "id_cliente", "Matricule"],
    "start": ["start_date", "Hire Date", "Joined", "Eintritt", "Fecha de alta", "Aloitus"],
    "end": ["end_date", "Termination Date", "Canceled At", "Austritt", "Fecha de baja", "Loppu"],
    "time": ["tenure", "Duration (months)", "months", "Laufzeit", "kesto"],
    "left": ["churned", "Attrition", "event", "Gekündigt", "poistunut"],
    "status": ["status", "Account State", "Estado", "tila"],
    "month": ["month", "Billing Period", "snapshot_date", "Monat", "kuukausi"],
    "mrr": ["mrr", "Amount", "Umsatz", "summa"],
    "date": ["date", "Order Date", "timestamp", "Datum", "paiva"],
    "count": ["count", "n", "Anzahl", "policies", "kpl", "COUNT(DISTINCT id)"],
    "action": ["event", "Action", "Transaction Type"],
    "stayers": ["censored", "active"],
    "cohort": ["cohort", "Signup Month", "Kohorte"],
    "period": ["period", "months_since_signup"],
    "users": ["users", "active_customers"],
    "at risk": ["at risk", "n.risk", "number"],
    "leavers": ["left", "deaths", "n.event"],
}


@dataclass
class File:
    shape: str
    frame: pd.DataFrame
    duration: np.ndarray
    left: np.ndarray
    times: tuple
    choices: dict = field(default_factory=dict)
    last_rows: list = field(default_factory=list)

    def survival(self):
        """The product-limit estimate, from its definition."""
        steps = np.unique(self.duration[self.left])
        kept = [1 - self.left[self.duration == t].sum() / (self.duration >= t).sum() for t in steps]
        return [np.prod(np.array(kept)[steps <= time]) for time in self.times]


def day(numbers):
    return FIRST_DAY + pd.to_timedelta(numbers, "D")


def population(random, span):
    people = int(random.integers(250, 450))
    start = random.integers(0, span + 1, people)
    start[0] = span
    life = np.ceil(random.weibull(random.uniform(0.7, 1.3), people) * span * random.uniform(0.3, 1))
    duration = np.minimum(life, span - start).astype(int)
    frame = pd.DataFrame({"person": [f"K{n:04}" for n in range(people)]})
    frame["plan"] = random.choice(["Basic", "Plus", "Pro"], people)
    return frame, start, duration, life <= span - start


def durations(random):
    frame, _, duration, left = population(random, 36)
    frame = frame.assign(time=duration, left=left.astype(int))
    return File("durations", frame, duration, left, (3, 9, 18))


def counted_durations(random):
    file = durations(random)
    file.frame = file.frame.groupby(["plan", "time", "left"]).size().reset_index(name="count")
    return file


def dates(random):
    frame, start, duration, left = population(random, DAYS)
    frame = frame.assign(start=day(start), end=day(start + duration).where(left))
    if random.random() < 0.5:
        frame["status"] = np.where(left, "Cancelled", "Active")
    return File("dates", frame, duration, left, (60, 200, 400))


def counted_dates(random):
    _, start, duration, left = population(random, 30)
    frame = pd.DataFrame(
        {"start": day(start * 30), "end": day((start + duration) * 30).where(left)}
    )
    frame = frame.value_counts(dropna=False, sort=False).reset_index()
    return File("counted dates", frame, duration * 30, left, (60, 200, 400))


def renewals(random):
    people, start, duration, left = population(random, DAYS)
    rows = []
    for (person, plan), first, stay, gone in zip(
        people.to_numpy(), start, duration, left, strict=True
    ):
        for term in range(0, max(stay, 1), 180):
            end = min(term + 180, stay)
            early = random.integers(0, 20) if term else 0
            rows.append(
                (person, plan, first + term - early, first + end if gone or end < stay else None)
            )
    frame = pd.DataFrame(rows, columns=["person", "plan", "start", "end"])
    frame = frame.assign(start=day(frame.start), end=day(frame.end))
    return File("dates", frame, duration, left, (60, 200, 400))


def snapshots(random):
    people, start, duration, left = population(random, MONTHS)
    style = random.choice(["status", "zero", "absent"])
    rows = []
    for (person, plan), first, stay, gone in zip(
        people.to_numpy(), start, duration, left, strict=True
    ):
        for age in range(stay + (not gone or style != "absent")):
            is_gone = gone and age == stay
            month = FIRST_DAY + pd.offsets.MonthBegin(first + age) if first + age else FIRST_DAY
            rows.append(
                (person, plan, month, 0 if is_gone else 20, "churned" if is_gone else "active")
            )
    frame = pd.DataFrame(rows, columns=["person", "plan", "month", "mrr", "status"])
    frame = frame if style == "status" else frame.drop(columns="status")
    return File("snapshots", frame, duration, left, (1, 4, 8))


def activity(random):
    people, start, duration, _ = population(random, 300)
    rows = [
        (person, plan, first + visit)
        for (person, plan), first, stay in zip(people.to_numpy(), start, duration, strict=True)
        for visit in {*np.cumsum([0, *random.integers(5, SILENCE, 60)]).clip(max=stay)}
    ]
    frame = pd.DataFrame(rows, columns=["person", "plan", "date"])
    cutoff = 300 - SILENCE
    judged = start <= cutoff
    seen, left = np.minimum(duration, cutoff - start)[judged], (start + duration <= cutoff)[judged]
    frame = frame.assign(date=day(frame.date))
    return File("activity", frame, seen, left, (20, 60, 120), {"inactive_after": SILENCE})


def event_log(random):
    people, start, duration, left = population(random, DAYS)
    is_changed = (random.random(len(left)) < 0.4) & (duration > 1)
    change = start + 1 + (random.random(len(left)) * (duration - 1)).astype(int)
    frame = pd.concat(
        [
            people.assign(date=day(start), action="Signed up"),
            people.assign(date=day(change), action="Address change")[is_changed],
            people.assign(date=day(start + duration), action="Cancelled")[left],
        ],
        ignore_index=True,
    )
    return File("event log", frame, duration, left, (60, 200, 400))


def long_cohorts(random):
    start = np.repeat(np.arange(8), random.integers(150, 400, 8))
    life = random.geometric(random.uniform(0.1, 0.3), len(start))
    rows = [
        (f"2024-{cohort + 1:02}", age, int((life[start == cohort] > age).sum()))
        for cohort in range(8)
        for age in range(9 - cohort)
    ]
    frame = pd.DataFrame(rows, columns=["cohort", "period", "users"])
    return File("long cohorts", frame, np.minimum(life, 8 - start), life <= 8 - start, (1, 3, 5))


def wide_cohorts(random):
    file = long_cohorts(random)
    wide = file.frame.pivot(index="cohort", columns="period", values="users").astype("Int64")
    file.shape, file.frame = "wide cohorts", wide.add_prefix("Month ").reset_index()
    return file


def life_table(random):
    _, _, duration, left = population(random, 12)
    duration, left = duration[duration > 0], left[duration > 0]
    rows = [
        (t, (duration >= t).sum(), left[duration == t].sum()) for t in range(1, duration.max() + 1)
    ]
    frame = pd.DataFrame(rows, columns=["time", "at risk", "leavers"])
    return File("life table", frame, duration, left, (1, 4, 8))


def tally(random):
    _, _, duration, left = population(random, 24)
    rows = [
        (t, left[duration == t].sum(), (~left)[duration == t].sum()) for t in np.unique(duration)
    ]
    frame = pd.DataFrame(rows, columns=["time", "leavers", "stayers"])
    return File("life table", frame, duration, left, (1, 4, 8))


SHAPES = [durations, counted_durations, dates, renewals, snapshots, activity]
SHAPES += [long_cohorts, wide_cohorts, life_table, counted_dates, event_log, tally]


def side_columns(file, random):
    frame, rows = file.frame, len(file.frame)

    def after(name, low, high, share):
        later = frame[name] + pd.to_timedelta(random.integers(low, high + 1, rows), "D")
        return later.where(random.random(rows) < share)

    extras = [{"Notes": random.choice(["", "checked", "see ticket"], rows)}]
    extras.append({"NPS score": random.integers(0, 11, rows)})
    if "person" in frame:
        extras.append({"Newsletter": random.choice(["yes", "no"], rows)})
        extras.append({"Marital Status": random.choice(["Single", "Married"], rows)})
    if "start" in frame:
        extras += [
            {
                "Parental Leave Start": (begin := after("start", 0, 60, 0.1)),
                "Parental Leave End": begin + pd.Timedelta(days=45),
            },
            {"Promo End Date": after("start", 20, 120, 0.4)},
            {"Probezeit Ende": after("start", 180, 180, 1)},
            {"Expiry Date": after("start", 730, 730, 1)},
            {"Role Start Date": after("start", 0, 90, 1)},
            {"Last Login": after("start", 0, 30, 1)},
            {"Syntymaaika": after("start", -20_000, -7000, 1)},
            {"Exported": day(np.full(rows, DAYS))},
        ]
    if "left" in frame and "person" in frame:
        extras += [
            {"Contract duration": random.choice([1, 12, 24], rows)},
            {"Days to churn": (frame.time * 30).where(frame.left == 1)},
            {"Trial cancelled": random.integers(0, 2, rows)},
            {"Months since last promotion": random.integers(0, 20, rows)},
        ]
    if "month" in frame:
        extras.append({"Discount amount": random.choice([0, 0, 5], rows)})
        extras.append({"Support tickets": random.poisson(0.5, rows)})
    if "date" in frame:
        extras.append({"signup_date": frame.groupby("person").date.transform("min")})
        extras.append({"Cancelled At": after("date", 0, 2, 0.1)})
        extras.append({"Shipped": after("date", 1, 4, 0.8)})
    for place in random.choice(len(extras), 2, replace=False):
        file.frame = file.frame.assign(**extras[place])


def totals(file, random):
    frame = file.frame
    label = str(random.choice(["Total", "Total 2024", "Yhteensä", "All of them"]))
    if "count" in frame and "time" in frame:
        total = frame.groupby(["time", "left"])["count"].sum().reset_index().assign(plan=label)
    elif "mrr" in frame:
        total = frame.groupby("month").mrr.sum().reset_index().assign(person=label)
    elif "period" in frame:
        total = frame.groupby("period").users.sum().reset_index().assign(cohort=label)
    else:
        total = pd.DataFrame(
            [frame.select_dtypes("number").sum().to_dict() | {frame.columns[0]: label}]
        )
    file.last_rows.append(total)


def repeated_rows(file, random):
    if "count" not in file.frame:  # There, a repeated row is more people.
        share = random.choice([0.02, 0.3]) if "person" in file.frame else 0.15
        file.frame = pd.concat([file.frame, file.frame.sample(frac=share, random_state=random)])
        file.frame = file.frame.sort_index().reset_index(drop=True)


def stray_dates(file, random):
    for name in sorted({"start", "end", "month", "date"} & set(file.frame)):
        if random.random() < 0.7:
            row = random.choice(file.frame.index[file.frame[name].notna()])
            years = 3 if name == "end" else int(random.choice([-100, 3, 30]))
            file.frame.loc[row, name] += pd.DateOffset(years=years)


def other_ways(file, random):
    if "action" in file.frame:
        ways = random.choice(["Cancelled", "Lapse", "Irtisanominen"], 3)
        people = file.frame.person.str[1:].astype(int)
        file.frame["action"] = file.frame.action.mask(
            file.frame.action == "Cancelled", ways[people % 3]
        )


def reordered(file, random):
    if file.shape != "wide cohorts":
        file.frame = file.frame[random.permutation(file.frame.columns)]
    is_shuffled = file.shape != "life table"
    file.frame = file.frame.sample(frac=1, random_state=random) if is_shuffled else file.frame[::-1]


DISTURBANCES = [side_columns, repeated_rows, stray_dates, totals, reordered, other_ways]


def saved(file, random=None):
    """Under other headers, and as other programs and countries write it."""
    frame = pd.concat([file.frame, *file.last_rows]).convert_dtypes()
    if random is None:
        return (
            frame.rename(columns={n: h[0] for n, h in HEADERS.items()}).to_csv(index=False).encode()
        )
    frame = frame.rename(columns={name: random.choice(h) for name, h in HEADERS.items()})
    if len(frame) < 400 and random.random() < 0.1:
        frame.to_excel(workbook := io.BytesIO(), index=False)
        return workbook.getvalue()
    formats = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%Y-%m-%d 08:15:00"]
    text = frame.to_csv(
        index=False,
        sep=str(random.choice([",", ";", "\t"])),
        date_format=str(random.choice(formats)),
        na_rep=str(random.choice(["", "", "NULL"])),
        lineterminator=str(random.choice(["\n", "\r\n"])),
    )
    return text.encode(str(random.choice(["utf-8", "utf-8-sig", "utf-16"])))
