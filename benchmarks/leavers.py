"""Prints how well the list of who is next and the count of leavers did on synthetic people."""

import numpy as np

from tests.dashboard.populations import POPULATIONS, judged

_FILES_BY_SIZE = {1000: 30, 10_000: 10}

if __name__ == "__main__":
    for name, draw in POPULATIONS.items():
        cells = []
        for size, files in _FILES_BY_SIZE.items():
            found = np.nanmean([judged(draw, seed, size) for seed in range(files)], axis=0)
            top, true_top, share, true_share, by_tenure, by_traits, held, groups_held = 100 * found
            cells += [f"{top:.0f}% ({true_top:.0f}%)", f"{share:.0f}% ({true_share:.0f}%)"]
        cells += [f"{by_tenure:.0f}%", f"{by_traits:.0f}%", f"{min(held, groups_held):.0f}%"]
        print(f"| {name} | {' | '.join(cells)} |")
