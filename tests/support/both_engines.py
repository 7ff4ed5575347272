"""A corpus with the awkward cases in it, for the one run of `Everything` that is made on both engines."""

import random
import shutil
from itertools import product
from typing import NamedTuple

from document_files import DOCUMENTS
from harness import ROOT, Project, write_avro

from benchmarks.saving import as_zip

AWKWARD_IDS = ["tab\there", "cr\rhere", "lf\nhere", "zażółć 漢字", "\ufeffbom", "back\\tslash", " ", "=1+1"]
WORDS = ["".join(each) for each in product("bdgkz", "aeiou", "lmnrs", "aéo", "pt")]


class BothEngines(NamedTuple):
    hadoop: Project
    embedded: Project


def write_corpus(folder):
    shutil.copytree(ROOT / "examples" / "corpus", folder)
    chance = random.Random(0)
    texts = {doc: f"Zebra {number} quota talks in the Gulf" for number, doc in enumerate(AWKWARD_IDS)}
    texts |= {f"{number}é": " ".join(chance.choices(WORDS, k=30)) for number in range(300)}
    texts |= {"empty": "", "soleil": "L'énergie solaire est dans la maison. Il parle de l'énergie solaire avec elle."}
    write_avro(folder / "records.avro", texts)
    (folder / "documents.zip").write_bytes(as_zip({**DOCUMENTS, "quay.png": "a picture"}))
    (folder / "quay.mp4").write_bytes(bytes(100))
    return folder
