"""Times lifelines' Cox model: `python -m benchmarks.peers.cox ROWS FRACTIONAL`."""

import sys

from lifelines import CoxPHFitter

from benchmarks.data import people_with_traits
from benchmarks.measure import seconds

if __name__ == "__main__":
    table = people_with_traits(int(sys.argv[1]), bool(int(sys.argv[2])))
    print(seconds(lambda: CoxPHFitter().fit(table, "duration", "event")))
