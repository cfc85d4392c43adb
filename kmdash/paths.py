"""Where app.py, the pages and the samples are: inside the package once installed."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent
COHORTS_PAGE = SITE / "pages" / "cohorts.py"
DATA_PAGE = SITE / "pages" / "data.py"
