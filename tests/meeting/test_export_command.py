"""kmdash export, as a monthly job runs it."""

import subprocess
import sys
from pathlib import Path

import pytest

from kmcore.grouping import Split
from kmdash.analysis import saved
from kmdash.analysis.settings import SecondTable, Source
from kmdash.export_command import main
from kmdash.refresh.settings_alone import settings_alone
from tests.dashboard.studies import study_of
from tests.exports.examples import book_of, deck_text, records
from tests.harness import ROOT
from tests.meeting.examples import APRIL, MARCH, pinned

NEW = "90% of “Yearly” and 50% of “Month-to-month”"


@pytest.fixture
def export(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    study = study_of(MARCH, choices__left=("Cancelled",), display__milestones=(3.0,))
    study = pinned(study, ("comparison", {"splits": (Split("Contract"),)}))
    Path("board.kmdash").write_bytes(saved.dump(study.analysis))
    Path("bare.kmdash").write_bytes(saved.dump(settings_alone(study)))

    def run(analysis, data, *flags):
        Path("next.csv").write_text(data)
        status = main([analysis, *(["--data", "next.csv"] if data else []), *flags])
        return status, capsys.readouterr().err

    return run


@pytest.mark.parametrize("analysis", ["board.kmdash", "bare.kmdash"])
def test_writes_each_kind_of_file_from_the_new_data(export, analysis):
    outs = [f"--out=a.{kind}" for kind in ("pptx", "html", "xlsx", "kmdash")]
    status, said = export(analysis, APRIL, *outs)
    assert (status, NEW in said) == (0, True)
    assert NEW in deck_text(Path("a.pptx").read_bytes())
    assert NEW in Path("a.html").read_text(encoding="utf-8")
    (gap,) = records(book_of(Path("a.xlsx").read_bytes())["1 Comparison"])
    assert abs(gap["Gap in retention"]) == pytest.approx(0.4)
    assert saved.load(Path("a.kmdash").read_bytes()).data.source.data == APRIL.encode()


@pytest.mark.parametrize(
    ("data", "answer"),
    [
        (APRIL.replace("Cancelled", "Expired", 5), "--left Cancelled --left Expired"),
        (APRIL.replace("Contract", "Plan"), "--rename Contract=Plan"),
        (APRIL.replace("status", "outcome"), "--event outcome"),
    ],
    ids=["status", "column", "event"],
)
def test_exits_with_the_question_and_takes_its_answer(export, data, answer):
    status, said = export("board.kmdash", data, "--out", "a.pptx")
    assert (status, answer in said, Path("a.pptx").exists()) == (2, True, False)
    assert export("board.kmdash", data, "--out", "a.pptx", *answer.split())[0] == 0
    assert NEW in deck_text(Path("a.pptx").read_bytes())


@pytest.mark.parametrize(
    ("analysis", "data", "why"),
    [
        ("bare.kmdash", "", "Give the data with --data"),
        ("none.kmdash", "", "No such file"),
        ("board.kmdash", "item,price\npen,2\n", "another kind of file"),
        ("board.kmdash", APRIL.replace("Yearly", "Month-to-month"), "pin 1: This cannot be shown"),
    ],
    ids=["no data", "no file", "wrong file", "one group"],
)
def test_fails_with_the_reason(export, analysis, data, why):
    status, said = export(analysis, data, "--out", "a.html")
    assert (status, why in said) == (1, True)


def test_runs_as_a_command(export, tmp_path):
    command = ["-m", "kmdash", "export", tmp_path / "board.kmdash", "--out", tmp_path / "a.pptx"]
    subprocess.run([sys.executable, *command], cwd=ROOT, check=True)
    assert "80% of “Yearly”" in deck_text((tmp_path / "a.pptx").read_bytes())


def test_a_second_table_is_left_out_too_and_given_again(export):
    customers = "id,start date\n" + "".join(f"c{n},2024-01-0{n + 1}\n" for n in range(8))
    second = SecondTable(Source("gone.csv", b"id,cancel date\nc1,2024-02-01\nc2,2024-03-01\n"))
    Path("two.kmdash").write_bytes(saved.dump(settings_alone(study_of(customers, second=second))))
    assert b"2024-02-01" not in Path("two.kmdash").read_bytes()
    assert "Give it with --second" in export("two.kmdash", customers, "--out", "a.xlsx")[1]
    Path("new.csv").write_bytes(second.source.data + b"c3,2024-04-01\n")
    assert export("two.kmdash", customers, "--second", "new.csv", "--out", "a.xlsx")[0] == 0
    (everyone,) = records(book_of(Path("a.xlsx").read_bytes())["Summary"])
    assert (everyone["People"], everyone["Left"]) == (8, 3)
