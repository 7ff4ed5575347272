"""Which differences of spelling a search ignores: case, accents and vowel points, and what is joined to a word."""

import re
import unicodedata
from functools import cache

# These lists were written by a language model. An apostrophe follows an elision, as in l'énergie and dell'arte.
ELISIONS = (
    *("c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu", "quoiqu"),
    *("all", "dall", "dell", "nell", "sull", "quell", "quest", "un"),
)
KOREAN_PARTICLE = re.compile(
    "들?(?:에게서|에게|에서|한테|께서|으로서|으로써|으로|로서|로써|부터|까지|보다|처럼|마다|조차|이나|이다|입니다|이며|[에로와과만])?"
    "[은는이가을를의도만]?"
)

# The accents of the alphabets, and the points of Hebrew and Arabic. Other scripts' marks are letters, and stay.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed]")
_OWN_LETTERS = "йїў"
# Unicode does not take these apart.
_PLAINER = str.maketrans("ıłøđħٱىیکة", "ilodhاييكه") | str.maketrans({"æ": "ae", "œ": "oe"})


def fold(term: str) -> str:
    """Each character is folded alone, so a table of them serves as well as this function."""
    return term.lower() if term.isascii() else "".join(map(fold_character, term))


@cache
def fold_character(character: str) -> str:
    """Empty for an optional mark, and two letters for ß or æ."""
    if character.lower() in _OWN_LETTERS:
        return character.lower()
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", character))
    return unicodedata.normalize("NFC", bare).casefold().translate(_PLAINER)
