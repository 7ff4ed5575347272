"""What Chinese and Japanese words show by their characters. The lists were written by a language model."""

import numpy as np

from improbable.arrays.columns import after
from improbable.phrases.tokens import Tokens

_HIRAGANA = r"^[\p{Hiragana}ー]*\p{Hiragana}ー? ?$"
# A verb or an adjective ends in one of these kana, or is followed by an auxiliary.
_INFLECTED = r"[うくぐすずつぬぶむるいたてだでっんかさなばらわ] ?$"
_AUXILIARY = r"^(ま[しすせ]?|ませ.*|ます.*|た|たい|たら|たり|て.*|っ.*|な[いかく].*|ら?れ.*|さ?せ.*|ず|ば|よう) ?$"
# The dictionary joins Chinese function words, as in 是在, which no stop list then holds.
_ALL_FUNCTION = r"^[是在的了和与或及也都就不有这那此其为被把将对从中上下个一]+ ?$"
_KATAKANA = r"^[\p{Katakana}ー]+ ?$"


def function_words(tokens: Tokens) -> np.ndarray:
    """Japanese writes particles and endings in hiragana alone, and a verb in Han characters with hiragana after."""
    spellings = tokens.spellings
    is_stem = tokens.each(spellings.matches(r"\p{Hiragana} ?$|^\p{Han}$"))
    is_inflected = tokens.each(spellings.matches(f"{_HIRAGANA}|{_INFLECTED}|{_ALL_FUNCTION}"))
    return is_inflected | is_stem & after(tokens.each(spellings.matches(_AUXILIARY)))


def runs_on(tokens: Tokens) -> np.ndarray:
    """The dictionary cuts a loan word that it lacks into pieces, so a run of katakana is kept whole."""
    is_katakana = tokens.spellings.matches(_KATAKANA)
    return tokens.each(is_katakana & ~tokens.spellings.ends_with(" ")) & after(tokens.each(is_katakana))
