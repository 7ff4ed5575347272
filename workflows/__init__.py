"""When and where each stage runs. `luigi --module workflows TASK` finds its tasks here."""

from workflows.base import luigi_setup, session
from workflows.everything import Everything
from workflows.key_phrases import KeyPhrases
from workflows.prepare_files import PrepareFiles
from workflows.report import Report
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
    "DocumentCount",
    "Everything",
    "ExplodedTrigrams",
    "KeyPhrases",
    "LeastFrequentTrigrams",
    "PrepareFiles",
    "Report",
    "TermFrequencies",
    "TfIdf",
    "TotalNumTerms",
    "TrigramFrequencySum",
    "TrigramMleFrequencies",
    "Trigrams",
]

luigi_setup.install()
session.install()
