"""When and where each stage runs. `luigi --module workflows TASK` finds its tasks here."""

from workflows.base import command_line, session
from workflows.base.stage import Stage
from workflows.distinctive_phrases import DistinctivePhrases, RepeatedText
from workflows.documents import Documents
from workflows.everything import Everything
from workflows.key_phrases import KeyPhrases
from workflows.phrase_candidates import PhraseCandidates
from workflows.prepare_files import PrepareFiles
from workflows.report import Report
from workflows.similar_documents import SimilarDocuments
from workflows.tf_idf import DocumentCount, TfIdf
from workflows.trigrams import (
    ExplodedTrigrams,
    LeastFrequentTrigrams,
    TermFrequencies,
    TotalNumTerms,
    TrigramFrequencySum,
    TrigramMleFrequencies,
    Trigrams,
)

__all__ = [
    "DistinctivePhrases",
    "DocumentCount",
    "Documents",
    "Everything",
    "ExplodedTrigrams",
    "KeyPhrases",
    "LeastFrequentTrigrams",
    "PhraseCandidates",
    "PrepareFiles",
    "RepeatedText",
    "Report",
    "SimilarDocuments",
    "Stage",
    "TermFrequencies",
    "TfIdf",
    "TotalNumTerms",
    "TrigramFrequencySum",
    "TrigramMleFrequencies",
    "Trigrams",
]

command_line.install()
session.install()
