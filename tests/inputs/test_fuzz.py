import random
import re

import pytest

from kmcore import DataError, kaplan_meier
from kmcore.inputs import TEMPLATES, Choices, load_table, read

PIECES = [b"", b",", b"\n", b'"', b";", b"-1", b"0", b"1e308", b"nan", b"50%", b"1.000", b"Total"]
PIECES += [b"9999-12-31", b"01/02/03", b"\xff", b"\0", b"#", b"Day 0", b"9" * 30, "٣".encode()]


@pytest.mark.parametrize("shape", TEMPLATES)
def test_damaged_files_give_a_curve_a_question_or_a_message(shape):
    chance, choices, curves = random.Random(shape), Choices(inactive_after=10), 0
    for _ in range(60):
        parts = re.split(rb"([,\n])", TEMPLATES[shape].encode())
        for _ in range(chance.randint(1, 4)):
            parts[chance.randrange(len(parts))] = chance.choice(PIECES)
        try:
            table = load_table(b"".join(parts), "test")
        except DataError:
            continue
        reading = read(table, choices)
        assert [reading.lifetimes, reading.question, reading.problem].count(None) == 2
        assert len(reading.report.frame()) == reading.report.set_aside
        if reading.lifetimes is not None:
            curves += 1
            assert 0 <= kaplan_meier(reading.lifetimes.counts()).survival[-1] <= 1
    assert curves > 0
