import subprocess
import sys
import zipfile

import pytest

from tests.harness import ROOT, serve


def test_the_installed_command_starts_the_same_app(visit, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site-packages")
    assert "kmdash = kmdash.launcher:main" in next(site.glob("*/entry_points.txt")).read_text()

    start = (
        f"import sys; sys.path.insert(0, {str(site)!r}); from kmdash.launcher import main; main()"
    )
    with serve([sys.executable, "-c", start], folder=tmp_path) as address:
        visitor = visit(at=address)
        assert visitor.plotted()["Everyone"]["y"][:3] == pytest.approx([1, 0.825, 0.675])
        # The theme's font size shows that the settings came along.
        assert (
            visitor.page.evaluate("getComputedStyle(document.documentElement).fontSize") == "15px"
        )
        visitor.go("Data")
        visitor.sees("3 rows read")
