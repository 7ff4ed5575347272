"""How often each detector's one call reads a file in an old encoding rightly. Those not installed are left out.

The files are made from the system's translated messages, and from English with a sign or two.
"""

import gettext
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.timing import print_table

_ENCODINGS = {
    "de fr es it pt nl sv da fi": "cp1252",
    "de fr": "mac-roman cp850",
    "pl cs hu": "cp1250 iso8859-2",
    "ru": "cp1251 koi8-r cp866",
    **{"uk bg": "cp1251", "el": "cp1253", "tr": "cp1254", "he": "cp1255", "ar": "cp1256", "lt": "cp1257"},
    **{"th": "cp874", "ja": "cp932 euc-jp", "zh_CN": "gbk", "zh_TW": "big5", "ko": "cp949"},
}
_SIGNS = ["It cost £500.", "It’s late.", "He said “no”.", "They are €20 each.", "Meet at the café.", "It is 30°C."]
_SIGNS += ["© 2004", "A naïve plan – and a bad one.", "Add ½ cup of milk.", "Send your résumé.", "Wait… what?"]
_CALLS: dict[str, Callable[[Any, bytes], str]] = {
    "improbable.readers.decoding": lambda module, data: module.guess_encoding(data),
    "chardet": lambda module, data: module.detect(data, prefer_superset=True)["encoding"],
    "chardetng_py": lambda module, data: module.detect(data, allow_utf8=True),
    "cchardet": lambda module, data: module.detect(data)["encoding"],
    "charset_normalizer": lambda module, data: module.from_bytes(data).best().encoding,
}


def _messages(language: str) -> dict[str, str]:
    """Sentences in English and their translations."""
    found: dict[object, str] = {}
    for path in sorted(Path("/usr/share/locale", language).glob("*/[!i]*.mo"))[:12]:
        with suppress(Exception), path.open("rb") as file:
            found |= vars(gettext.GNUTranslations(file))["_catalog"]
    return {str(key): " ".join(text.split()) for key, text in found.items() if 25 < len(text) < 200 and "%" not in text}


def _files(chance: random.Random) -> Iterator[tuple[str, bytes, str | None]]:
    """Each one's kind, bytes and text. UTF-8 with a stray byte has no text: it must not be read as anything else."""
    for languages, encodings in _ENCODINGS.items():
        for language in languages.split():
            sentences = sorted(_messages(language).values())
            for encoding in encodings.split():
                fitting = [each for each in sentences if each.encode(encoding, "replace").decode(encoding) == each]
                telling = [each for each in fitting if not each.isascii()]
                for count in (1, 4, 60) * 5 if telling else ():
                    text = "\n".join([chance.choice(telling), *chance.choices(fitting, k=count - 1)])
                    yield "One sentence" if count == 1 else "4 or 60", text.encode(encoding), text
            if telling:
                yield "Stray byte", "\n".join(chance.choices(telling, k=3)).encode() + b"\nIt\x92s late.", None
    english = sorted(filter(str.isascii, _messages("de")))
    for count in (0, 3, 60) * 50:
        text = " ".join([*chance.choices(english, k=count), *chance.sample(_SIGNS, chance.randint(1, 2))])
        yield "English with a sign", text.encode("cp1252"), text


def _read(call: Callable[[Any, bytes], str], module: Any, data: bytes) -> str | None:
    with suppress(UnicodeDecodeError, LookupError, TypeError, AttributeError):
        return data.decode(call(module, data))
    return None


def main() -> None:
    files = list(_files(random.Random(7)))
    totals = Counter(kind for kind, _, _ in files)
    rows = [["Files", *map(str, totals.values()), str(len(files))]]
    for name, call in _CALLS.items():
        with suppress(ImportError):
            module = import_module(name)
            right = Counter(kind for kind, data, text in files if _read(call, module, data) == text)
            rows.append([name, *(str(right[kind]) for kind in totals), str(right.total())])
    print_table(["Read rightly by", *totals, "All"], rows)


if __name__ == "__main__":
    main()
