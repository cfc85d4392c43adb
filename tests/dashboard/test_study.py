import gc
import weakref

from kmdash.analysis.samples import sample
from kmdash.findings.topics import TOPICS
from kmdash.results.study import Study


def test_a_closed_analysis_lets_go_of_its_data_without_a_collection():
    gc.disable()
    try:
        study = Study(sample("TV show"))
        TOPICS["curves"].tell(study.measured)
        table = weakref.ref(study.table)
        del study
        assert table() is None
    finally:
        gc.enable()
