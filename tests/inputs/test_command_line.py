import io
import os
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from kmcore.__main__ import main
from tests.inputs.reading import SAMPLES
from tests.inputs.test_joining import CANCELLED, CUSTOMERS


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        status = main([str(tmp_path / "data.csv"), *flags])
        out, err = capsys.readouterr()
        return status, pd.read_csv(io.StringIO(out)) if out else None, err

    return run


def test_the_tv_show(run):
    status, curve, said = run((SAMPLES / "tv_show.csv").read_text())
    assert status == 0
    assert ",".join(curve) == "group,time,at_risk,events,censored,survival,std_err,lower,upper"
    expected = [0.825, 0.675, 0.5523, 0.4295, 0.358, 0.358]
    assert curve["survival"].tolist() == pytest.approx(expected, abs=5e-5)
    assert "cohort table" in said


def test_groups_crossed_and_cut_by_period(run):
    text = "start,end,plan\n2024-01-01,2024-01-05,=a\n2024-05-01,,b\n"
    _, curve, _ = run(text, "--group", "PLAN", "--group", "start", "--period", "quarter")
    assert curve["group"].tolist() == ["'=a · 2024 Q1", "b · 2024 Q2"]


def test_the_level(run):
    _, curve, _ = run("time,event\n" + "1,0\n" * 5, "--level", "0.9")
    assert curve["lower"][0] == pytest.approx(0.05 ** (1 / 5))


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("time,status\n1,2\n2,1\n", "--left"),
        ("start,end\n01/02/2024,01/03/2024\n01/01/2024,\n", "--day-first"),
        ("start,end\n2024-01-01,2024-01-05\n", "--ends"),
        ("duration;event\n1.200;1\n30;0\n45;1\n", "--decimal"),
        ("Cohort,0,1,2\nA,50,20,30\n", "--cap-rises"),
    ],
)
def test_a_question_exits_2_and_its_first_answer_works(run, text, flag):
    status, curve, said = run(text)
    assert (status, curve) == (2, None)
    answer = next(line for line in said.splitlines() if line.startswith(f"  {flag}"))
    assert run(text, *shlex.split(answer.partition("  (")[0]))[0] == 0


def test_rows_set_aside_are_told_and_written(run, tmp_path):
    _, _, said = run("time,event\n1,1\n2,0\nx,1\n", "--set-aside", str(tmp_path / "aside.csv"))
    assert "'time' is not a number (row 4)" in said
    assert pd.read_csv(tmp_path / "aside.csv")["Row"].tolist() == [4]


def test_errors_exit_1(run, tmp_path):
    assert run("time,event\n1,1\n", "--group", "plan")[0] == 1
    assert run("time,event\n1,1\n", "--set-aside", str(tmp_path / "data.csv"))[0] == 1
    assert (tmp_path / "data.csv").read_text() == "time,event\n1,1\n"
    assert main([str(tmp_path / "missing.csv")]) == 1


def test_a_closed_pipe_and_an_ascii_console_give_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "kmcore", "-"],
        input="durée,event\n1,1\n".encode(),
        stdout=writer,
        stderr=subprocess.PIPE,
        cwd=SAMPLES.parent,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
    )
    os.close(writer)
    assert done.returncode == 0
    assert b"Traceback" not in done.stderr
    assert b"1 row read" in done.stderr


DATED = "start,end,status\n2024-01-31,2024-02-29,Expired\n2024-02-29,,Active\n"


def test_units_are_calendar_months_between_dates(run):
    assert run(DATED)[1]["time"].tolist() == [0, 29]
    assert run(DATED, "--unit", "month")[1]["time"].tolist() == [0, 1]
    assert run("years,event\n2,1\n", "--unit", "month")[1]["time"].tolist() == [24]
    assert run("time,event\n2,1\n", "--unit", "month")[0] == 2


@pytest.mark.parametrize(
    "flags", ["--no-day-first", "--left Expired", "--renewals", "--ends left", "--decimal point"]
)
def test_a_flag_that_confirms_the_reading_is_accepted(run, flags):
    status, curve, _ = run(DATED, *flags.split())
    assert (status, curve["events"].tolist()) == (0, [0, 1])


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (DATED, "--cap-rises"),
        (DATED, "--inactive-after 30"),
        (DATED, "--sheet Data"),
        ("start,end\n2024-01-31,2024-02-29\n2024-02-29,\n", "--left Expired"),
        ("time,event\n2,1\n", "--as-of 2024-01-01"),
        ("Cohort,0,1\nA,500,200\n", "--renewals"),
    ],
)
def test_a_flag_that_does_not_apply_is_an_error(run, text, flags):
    status, curve, said = run(text, *flags.split())
    assert (status, curve) == (2, None)
    assert f"{flags.split()[0]} does not apply" in said


def test_a_question_says_what_each_answer_gives(run):
    said = run("start,end\n2024-01-01,2024-01-05\n2024-01-01,2024-01-09\n")[2]
    assert "--ends left  (They left: 2 people, 2 left, 50% still there at day 4)" in said
    assert "Suggested: --ends latest-active" in said


def test_a_row_that_counts_nobody_is_in_no_group(run):
    text = "months,churned,plan,region,count\n3,1,A,North,10\n4,1,B,South,7\n3,1,A,West,0\n"
    curve = run(text, "--group", "plan", "--group", "region")[1]
    assert curve["group"].tolist() == ["A · North", "B · South"]


def test_a_second_table(run, tmp_path):
    (tmp_path / "left.csv").write_text(CANCELLED + "=A9,2024-01-20\n")
    flags = ["--second", str(tmp_path / "left.csv"), "--unmatched", str(tmp_path / "out.csv")]
    status, curve, said = run(CUSTOMERS, *flags)
    assert (status, curve["survival"].tolist()) == (0, [0.75, 0.75, 0.75, 0])
    assert "2 of the 4 people" in said
    unmatched = pd.read_csv(tmp_path / "out.csv", dtype=str)[["Table", "customer_id"]]
    expected = [["data.csv", "003"], ["data.csv", "004"], ["left.csv", "'=A9"]]
    assert unmatched.to_numpy().tolist() == expected
    with pytest.raises(SystemExit):
        run(CUSTOMERS, *flags[:3], flags[1])
    assert (tmp_path / "left.csv").read_text().startswith(CANCELLED)


def test_a_question_about_a_second_table_names_its_flag(run, tmp_path):
    (tmp_path / "left.csv").write_text(CANCELLED + "001,2024-01-09\n")
    status, _, said = run(CUSTOMERS, "--second", str(tmp_path / "left.csv"))
    assert (status, "--repeated last" in said) == (2, True)
