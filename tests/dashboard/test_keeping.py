"""What is on disk, through conflicts, limits and damage."""

import errno
import json
import os
import stat
from threading import Event

import pytest

from kmcore import DataError
from kmcore.inputs import Edits
from kmdash.analysis.keeping import disk
from kmdash.analysis.keeping.keeper import Keeper
from kmdash.analysis.keeping.store import Store
from kmdash.analysis.samples import SAMPLES, sample
from kmdash.analysis.settings import Analysis, Source

PEOPLE = b"duration,event\n1,1\n2,0\n"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("KMDASH_HOME", str(tmp_path / "home"))
    return Store.of("a cookie")


def change(keeper, path, value):
    keeper.keep(keeper.analysis.set(path, value))
    keeper.wait()
    return keeper


def kept(store, title="First", data=PEOPLE):
    keeper = Keeper(Analysis.of(Source("people.csv", data)), store, has_copy=True)
    return change(keeper, "naming.title", title)


def titles(store):
    return sorted(store.read(id)[0].data.naming.title for id in store.ids())


def test_an_analysis_comes_back_whole(store):
    keeper = change(kept(store), "edits", Edits(cells={2: {"duration": "東京"}}, deleted=(3,)))
    change(keeper, "page", "compare")
    again = Keeper.reopen(store, keeper.slot.id).analysis
    assert again.data.source.data == PEOPLE
    assert again.set("source", keeper.analysis.data.source) == keeper.analysis
    assert Store.of("another cookie").ids() == []


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes.")
def test_only_the_account_can_read_it(store):
    kept(store)
    store.set_keeping(False)
    for path in [disk.home(), *disk.home().rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)


def test_data_is_stored_once_and_goes_with_its_last_analysis(store):
    first, second = kept(store), kept(store, "Second")
    assert len(list(store.folder.glob("*.data"))) == 1
    store.delete(first.slot.id)
    assert titles(store) == ["Second"]
    store.delete(second.slot.id)
    assert not list(store.folder.glob("*.*"))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_kept_only_once_it_is_changed(store, name):
    keeper = change(Keeper(sample(name), store, has_copy=True), "page", "data")
    assert (keeper.status, store.folder.exists()) == ("ready", False)
    assert change(keeper, "naming.title", "Mine").status == "kept"
    assert titles(store) == ["Mine"]


def test_it_is_not_called_kept_until_the_last_change_is_written(store, monkeypatch):
    keeper, go = kept(store), Event()
    monkeypatch.setattr(os, "fsync", lambda file: go.wait())
    for title in ("Second", "Third"):
        keeper.keep(keeper.analysis.set("naming.title", title))
    status = keeper.status
    go.set()
    assert status == "keeping"
    assert Keeper.reopen(store, keeper.slot.id).analysis.data.naming.title == "Third"
    assert keeper.status == "kept"


def test_the_later_of_two_tabs_goes_on_as_a_copy(store):
    first = kept(store)
    second = Keeper.reopen(store, first.slot.id)
    change(second, "page", "data")
    change(first, "naming.title", "A")
    change(second, "page", "share")
    assert titles(store) == ["A"]  # Looking around neither overwrites nor makes a copy.
    change(second, "naming.title", "B")
    assert titles(store) == ["A", "B"]
    assert (first.became_copy, second.became_copy) == (False, True)
    assert store.summary(second.slot.id).name == "B (copy)"


def test_a_new_name_outlasts_changes_and_makes_no_copy(store):
    keeper = kept(store)
    store.rename(keeper.slot.id, "March")
    change(keeper, "naming.title", "Second")
    assert [store.summary(id).name for id in store.ids()] == ["March"]


def test_a_tab_hears_that_its_analysis_was_deleted(store):
    keeper = kept(store)
    store.delete(keeper.slot.id)
    change(keeper, "page", "data")
    assert (keeper.status, keeper.is_at_risk, store.ids()) == ("unkept", True, [])
    assert change(keeper, "naming.title", "Again").status == "kept"
    assert titles(store) == ["Again"]


def test_a_full_disk_leaves_the_last_good_state(store, monkeypatch):
    def fail(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    keeper = kept(store)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        change(keeper, "naming.title", "Second")
    assert (keeper.problem, keeper.is_at_risk) == ("The disk is full.", True)
    assert titles(store) == ["First"]
    assert not (store.folder / disk.UNFINISHED).exists()
    assert not change(keeper, "naming.title", "Third").is_at_risk


@pytest.mark.parametrize("limit", ["BROWSER_LIMIT", "TOTAL_LIMIT"])
def test_at_a_limit_nothing_is_deleted_to_make_room(store, monkeypatch, limit):
    monkeypatch.setattr(disk, limit, 100_000)
    first = kept(store, data=b"1" * 60_000)
    second = kept(store if limit == "BROWSER_LIMIT" else Store.of("other"), data=b"2" * 60_000)
    assert "limit" in second.problem
    assert second.is_at_risk
    assert change(first, "naming.title", "Still kept").status == "kept"
    assert titles(store) == ["Still kept"]


def test_a_folder_that_cannot_be_used_is_reported_without_its_path(store):
    disk.home().write_text("A file is in the way.")
    keeper = kept(store)
    assert "cannot be used" in keeper.problem
    assert str(disk.home()) not in keeper.problem
    assert (keeper.is_at_risk, store.ids(), store.size()) == (True, [], 0)


def test_settings_that_could_not_be_reopened_are_not_called_kept(store):
    keeper = change(kept(store), "display.milestones", tuple(map(float, range(1000))))
    assert keeper.is_at_risk
    assert titles(store) == ["First"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 99}), "newer release"),
    ],
)
def test_damaged_or_newer_settings_are_reported_and_left_alone(store, spoil, message):
    keeper = kept(store)
    id, [file] = keeper.slot.id, store.folder.glob("*.json")
    file.write_text(spoiled := spoil(file.read_text()))
    assert message in store.summary(id).problem
    with pytest.raises(DataError, match=message):
        store.read(id)
    assert change(keeper, "naming.title", "Second").became_copy
    store.delete(keeper.slot.id)
    assert file.read_text() == spoiled
    assert [data.read_bytes() for data in store.folder.glob("*.data")] == [PEOPLE]


def test_damaged_data_is_refused_until_the_file_is_uploaded_again(store):
    kept(store)
    next(store.folder.glob("*.data")).write_bytes(PEOPLE.replace(b"2", b"3"))
    with pytest.raises(DataError, match="damaged"):
        titles(store)
    kept(store, "Second")
    assert titles(store) == ["First", "Second"]


def test_without_a_store_any_change_is_at_risk_until_it_is_saved():
    keeper = Keeper(sample("TV show"), None, has_copy=True)
    assert not change(keeper, "page", "data").is_at_risk
    assert change(keeper, "display.flipped", True).is_at_risk
    keeper.copy = keeper.analysis
    assert not keeper.is_at_risk
