"""Imports point one way: pages, kmdash, kmcore."""

import subprocess
import sys

from tests.harness import ROOT


def imported_by(modules):
    code = f"import sys, {modules}; print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True
    )
    return set(run.stdout.split())


def test_the_estimator_imports_no_front_end():
    modules = imported_by("kmcore.__main__, kmcore.inputs, kmcore.compare, kmcore.models")
    assert not modules & {"streamlit", "plotly", "kmdash"}


def test_stories_figures_and_exports_import_no_streamlit():
    names = [
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in (ROOT / "kmdash").rglob("*.py")
        if not path.is_relative_to(ROOT / "kmdash" / "ui") and path.name != "launcher.py"
    ]
    assert "streamlit" not in imported_by(", ".join(names))
