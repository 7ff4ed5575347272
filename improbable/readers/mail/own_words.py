"""What a message's sender wrote, apart from what it quotes and its signature."""

import re

from improbable.readers.plain_text import without_addresses

# All patterns start at a line's end, which the search finds faster than a line's start.
_QUOTE = re.compile(r"\n ?>.*(?:\n ?>.*)*")
_QUOTE_MARKS = re.compile(r"\n>[> ]*")
# The line above a quotation that says whose it is, which may have been wrapped.
_ATTRIBUTION = re.compile(
    r"(?:\n(?:On|Am|Le|El|Il|Op|Em|In article) .*\d.*)?"
    r"\n.*(?:wrote|writes|said|schrieb|écrit|escribió|scritto|schreef|escreveu|napisał|skrev|пишет|写道|@).*[:：]\s*\Z"
)
_ATTRIBUTION_CHARACTERS = 300
# Outlook and its like quote by copying the headers and then the message, unmarked. So does a forwarded message.
_COPIED_HEADERS = re.compile(
    r"\n(?:[ \t]*-{2,} ?(?:Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original) ?-{2,}\s*\n)?"
    r"[ \t]*\*?(?:From|Von|De|Van|Da|Od|Från) ?:.*\n"
    r"(?:\n?[ \t]*\*?(?:Sent|Date|To|Cc|Subject|Reply-To|Gesendet|Datum|An|Betreff|Envoyé|À|Objet|Enviado(?: el)?|Para"
    r"|Asunto|Verzonden|Aan|Onderwerp|Inviato|Oggetto) ?:.*\n){2,}",
    re.IGNORECASE,
)
_ORIGINAL = re.compile(r"\n[ \t]*-{2,} ?Original Message ?-{2,}", re.IGNORECASE)
_FORWARDED = re.compile(r"\n[ \t]*(?:-{2,} ?Forwarded .*|Begin forwarded message:)", re.IGNORECASE)
_FORWARD_SUBJECT = re.compile(r"\s*(?:\[[^\]]*\]\s*)?(?:fwd?|wg|tr|rv):", re.IGNORECASE)
# A signature, or a mailing list's footer.
_SIGNATURE = re.compile(r"\n(?:--[ \xa0]?\n|_{30,}\n(?=.*mailing list)|Sent from my .{1,30}\n|Get Outlook for )")
_SIGNATURE_LINES = 12
_PGP = re.compile(
    r"\n-----BEGIN PGP (?:SIGNED MESSAGE-----\n(?:Hash: .*)?|[A-Z ]+-----(?:[^-]|-(?!-))*+(?:-----END .*)?)"
)
_MAIL_LINK = re.compile(r"[<\[](?:mailto|cid):[^\s<>\[\]]*[>\]]")


def own_words(body: str, subject: str) -> str:
    """What is forwarded is new to the corpus, so it stays."""
    text = "\n" + (body.replace("\r\n", "\n").replace("\r", "\n") if "\r" in body else body) + "\n"
    text = _PGP.sub("\n", text)
    if _FORWARD_SUBJECT.match(subject) or (_FORWARDED.search(text) and subject[:3].lower() != "re:"):
        text = _QUOTE_MARKS.sub("\n", text)
        text = _ORIGINAL.sub("\n", _COPIED_HEADERS.sub("\n\n", _FORWARDED.sub("\n", text)))
    else:
        if copied := _COPIED_HEADERS.search(text) or _ORIGINAL.search(text):
            text = text[: copied.start() + 1]
        *above, last = _QUOTE.split(text)
        text = "\n".join([*map(_without_attribution, above), last])
    for signature in list(_SIGNATURE.finditer(text))[:-4:-1]:
        if text.rstrip().count("\n", signature.end()) < _SIGNATURE_LINES:
            text = text[: signature.start()]
    return without_addresses(_MAIL_LINK.sub("", text) if "mailto:" in text or "cid:" in text else text).strip()


def _without_attribution(text: str) -> str:
    found = text.rstrip().endswith((":", "：")) and _ATTRIBUTION.search(
        text, max(len(text) - _ATTRIBUTION_CHARACTERS, 0)
    )
    return text[: found.start()] if found else text
