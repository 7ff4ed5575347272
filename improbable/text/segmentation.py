"""Word segmentation of Chinese, Japanese, Thai, Lao, Khmer and Burmese, by ICU's dictionaries."""

import numpy as np

from improbable.text import check_tables

# NFKC takes these Thai and Lao letters apart, but the dictionaries hold them whole.
_COMPOSED = {(0xE4D, 0xE32): 0xE33, (0xECD, 0xEB2): 0xEB3, (0xEAB, 0xE99): 0xEDC, (0xEAB, 0xEA1): 0xEDD}


def word_starts(points: np.ndarray, opens_run: np.ndarray) -> np.ndarray:
    """The indices at which words start, in runs of code points that lie end to end."""
    import icu4py
    from icu4py.breakers import WordBreaker

    check_tables("icu4py", icu4py.icu_version)
    points, kept = points.copy(), np.ones(len(points), bool)
    for (first, second), composed in _COMPOSED.items():
        pairs = np.flatnonzero((points[:-1] == first) & (points[1:] == second) & ~opens_run[1:])
        points[pairs], kept[pairs + 1] = composed, False
    gaps = np.flatnonzero(opens_run[kept])
    text = str(np.insert(points[kept], gaps, ord("\n")).data, "utf-32-le")
    lengths = np.fromiter(map(len, WordBreaker(text, "und")), np.int64)
    starts = np.insert(np.flatnonzero(kept), gaps, -1).take(np.cumsum(lengths) - lengths)
    return starts[starts >= 0]
