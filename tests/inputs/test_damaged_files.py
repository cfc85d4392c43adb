import io
import random
import zipfile

import pytest

from kmcore import DataError
from kmcore.inputs import load_table
from tests.inputs.test_formats import FRAME, PACKED, zipped
from tests.inputs.test_workbooks import FORMULAS, HEADER, MERGED_ROWS, ods, ods_row, xlsx

FILES = {
    **PACKED,
    "Parquet": FRAME.to_parquet(),
    "xlsx": xlsx(MERGED_ROWS, ["A3:A5"], [4]),
    "formulas": xlsx(FORMULAS),
    "ods": ods(HEADER, ods_row(1, 1, how='table:number-rows-repeated="2"')),
}
PIECES = [b"", b"0", b"9", b"-", b'"', b"[]", b"{}", b",", b"null", b"\xff", b"\\ud800", b"<"]


def damaged(content, chance):
    if content.startswith(b"PK") and chance.random() < 0.8:
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice([name for name in members if members[name]][-6:])
        return zipped({**members, name: damaged(members[name], chance)})
    place = chance.randrange(len(content))
    piece = chance.choice(PIECES)
    return content[:place] + piece + content[place + chance.choice([0, 1, len(piece), 9]) :]


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_file_gives_a_table_or_a_message(kind):
    chance, messages = random.Random(kind), []
    for _ in range(15):
        try:
            table = load_table(damaged(FILES[kind], chance), "test")
        except DataError as error:
            messages.append(str(error))
        else:
            assert table.frame().shape == (len(table), len(table.names))
    assert all(message.endswith(".") for message in messages)
