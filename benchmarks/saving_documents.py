"""Text saved as each kind of document, for the readers' benchmark and their tests."""

import io
import zlib
from collections.abc import Iterable, Mapping, Sequence
from email.message import EmailMessage
from html import escape

from benchmarks.saving import as_zip

TITLE, AUTHOR, DATE = "Tidal survey", "Harbour Office", "2026-03-01"

_DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
_STATED = f"<dc:title>{TITLE}</dc:title><dc:creator>{AUTHOR}</dc:creator>"
_OOXML = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_OOXML}/officeDocument/2006/relationships"
_OPENDOCUMENT = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table", "meta")
)

# A line of a PDF's page: its height above the foot, and its text.
PdfLine = tuple[int, str]


def as_pdf(pages: Sequence[Sequence[PdfLine] | None], trailer: str = "") -> bytes:
    """A page that is None is one picture, as a scanner makes it."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<</Title({TITLE})/Author({AUTHOR})/CreationDate(D:{DATE.replace('-', '')}120000Z)>>".encode(),
    ]
    for lines in pages:
        drawn = (b"BT/F 10 Tf 50 %d Td<%s>Tj ET\n" % (y, _hex(text)) for y, text in lines or [])
        picture = b"595 0 0 842 0 0 cm BI/W 1/H 1/CS/G/BPC 8 ID x EI"
        content = zlib.compress(picture if lines is None else b"".join(drawn))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>" % (len(objects) + 2)
        )
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(content), content))
    out, index = io.BytesIO(), b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    out.write(b"%PDF-1.4\n")
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % out.tell()
        out.write(b"%d 0 obj\n%s\nendobj\n" % (number, body))
    end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R{trailer}>>\nstartxref\n{out.tell()}\n%%EOF\n"
    return out.getvalue() + index + end.encode()


def _hex(text: str) -> bytes:
    return text.encode("cp1252", "replace").hex().encode()


def _each(template: str, texts: Iterable[str]) -> str:
    return "".join(template.format(escape(text)) for text in texts)


def _relations(*targets: tuple[str, str]) -> str:
    listed = (
        f'<Relationship Id="r{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{"".join(listed)}</Relationships>'


def _ooxml(parts: dict[str, str]) -> bytes:
    """The first part is the main one."""
    created = f'<created xmlns="http://purl.org/dc/terms/">{DATE}T12:00:00Z</created>'
    return as_zip(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types"/>',
            "_rels/.rels": _relations(("officeDocument", next(iter(parts)))),
            "docProps/core.xml": f"<coreProperties {_DUBLIN_CORE}>{_STATED}{created}</coreProperties>",
            **parts,
        }
    )


def as_docx(paragraphs: Sequence[str], more: str = "") -> bytes:
    """With a running head. `more` is further markup for the body."""
    names = f'xmlns:w="{_OOXML}/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}"'
    paragraph = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>"
    section = '<w:sectPr><w:headerReference w:type="default" r:id="r0"/></w:sectPr>'
    body = _each(paragraph, paragraphs) + more + section
    return _ooxml(
        {
            "word/document.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
            "word/header1.xml": f"<w:hdr {names}>{paragraph.format('Running head')}</w:hdr>",
            "word/_rels/document.xml.rels": _relations(
                ("header", "header1.xml"), ("hyperlink", "https://example.org/x")
            ),
        }
    )


def as_pptx(paragraphs: Sequence[str]) -> bytes:
    """Ten paragraphs a slide, with its number."""
    names = f'xmlns:p="{_OOXML}/presentationml/2006/main" xmlns:a="{_OOXML}/drawingml/2006/main" xmlns:r="{_RELATIONS}"'

    def shape(kind: str, texts: Sequence[str]) -> str:
        body = _each("<a:p><a:r><a:t>{}</a:t></a:r></a:p>", texts)
        return f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{kind}"/></p:nvPr></p:nvSpPr><p:txBody>{body}</p:txBody></p:sp>'

    slides = {
        f"slides/slide{at}.xml": shape("body", paragraphs[at : at + 10]) + shape("sldNum", [str(at)])
        for at in range(0, len(paragraphs), 10)
    }
    listed = "".join(f'<p:sldId id="{256 + number}" r:id="r{number}"/>' for number in range(len(slides)))
    return _ooxml(
        {
            "ppt/presentation.xml": f"<p:presentation {names}><p:sldIdLst>{listed}</p:sldIdLst></p:presentation>",
            "ppt/_rels/presentation.xml.rels": _relations(*(("slide", name) for name in slides)),
            **{
                f"ppt/{name}": f"<p:sld {names}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"
                for name, shapes in slides.items()
            },
        }
    )


def as_xlsx(sheets: Mapping[str, Sequence[Sequence[str | int]]]) -> bytes:
    names = f'xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'

    def cell(value: str | int) -> str:
        return (
            f"<c><v>{value}</v></c>"
            if isinstance(value, int)
            else _each('<c t="inlineStr"><is><t>{}</t></is></c>', [value])
        )

    listed = "".join(f'<sheet name="{name}" sheetId="{at + 1}" r:id="r{at}"/>' for at, name in enumerate(sheets))
    grids = ("".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows) for rows in sheets.values())
    parts = {
        f"worksheets/{at}.xml": f"<worksheet {names}><sheetData>{grid}</sheetData></worksheet>"
        for at, grid in enumerate(grids)
    }
    return _ooxml(
        {
            "xl/workbook.xml": f"<workbook {names}><sheets>{listed}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": _relations(*(("worksheet", name) for name in parts)),
            **{f"xl/{name}": part for name, part in parts.items()},
        }
    )


def _opendocument(kind: str, body: str) -> bytes:
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    stated = f"<office:meta>{_STATED}<meta:creation-date>{DATE}T12:00:00</meta:creation-date></office:meta>"
    return as_zip(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {_OPENDOCUMENT}>{content}</office:document-content>",
            "meta.xml": f"<office:document-meta {_OPENDOCUMENT} {_DUBLIN_CORE}>{stated}</office:document-meta>",
        }
    )


def as_odt(paragraphs: Sequence[str]) -> bytes:
    return _opendocument("text", _each("<text:p>{}</text:p>", paragraphs))


def as_ods(sheets: Mapping[str, Sequence[Sequence[str | int]]]) -> bytes:
    def cell(value: str | int) -> str:
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"

    def grid(rows: Sequence[Sequence[str | int]]) -> str:
        return "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)

    tables = (f'<table:table table:name="{name}">{grid(rows)}</table:table>' for name, rows in sheets.items())
    return _opendocument("spreadsheet", "".join(tables))


def as_rtf(paragraphs: Sequence[str]) -> bytes:
    year, month, day = map(int, DATE.split("-"))
    stated = rf"{{\info{{\title {TITLE}}}{{\author {AUTHOR}}}{{\creatim\yr{year}\mo{month}\dy{day}}}}}"
    escapes = {code: rf"\'{code:02x}" for code in (*b"\\{}", *range(128, 256))}
    body = "\\par\n".join(text.encode("cp1252", "replace").decode("latin-1").translate(escapes) for text in paragraphs)
    return rf"{{\rtf1\ansi\ansicpg1252{stated}{{\header Running head\par}}{body}\par}}".encode()


def as_epub(paragraphs: Sequence[str], more: dict[str, str] | None = None) -> bytes:
    """In two chapters, stored and listed in the opposite of their reading order."""
    page = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    items = "".join(f'<item id="{name}" href="{name}%20.xhtml" media-type="application/xhtml+xml"/>' for name in "ab")
    stated = f"<metadata {_DUBLIN_CORE}>{_STATED}<dc:date>{DATE}</dc:date></metadata>"
    spine = '<spine><itemref idref="b"/><itemref idref="a"/></spine>'
    half = len(paragraphs) // 2
    return as_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="in/b.opf"/></rootfiles></container>',
            "in/b.opf": f"<package>{stated}<manifest>{items}</manifest>{spine}</package>",
            "in/a .xhtml": page.format(_each("<p>{}</p>", paragraphs[half:])),
            "in/b .xhtml": page.format("<nav>Contents</nav>" + _each("<p>{}</p>", paragraphs[:half])),
            **(more or {}),
        }
    )


def as_tei(paragraphs: Sequence[str]) -> bytes:
    titles = f"<titleStmt><title>{TITLE}</title><author>{AUTHOR}</author></titleStmt>"
    source = f'<sourceDesc><bibl><date when="{DATE}">St David\'s Day</date></bibl></sourceDesc>'
    header, body = f"<teiHeader><fileDesc>{titles}{source}</fileDesc></teiHeader>", _each("<p>{}</p>\n", paragraphs)
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text><body>{body}</body></text></TEI>'.encode()


def as_markdown(paragraphs: Sequence[str]) -> bytes:
    return (f"---\ntitle: {TITLE}\nauthor: {AUTHOR}\ndate: {DATE}\n---\n" + "\n\n".join(paragraphs)).encode()


def as_srt(lines: Sequence[str]) -> bytes:
    return "".join(f"{at}\n00:00:01,000 --> 00:00:02,000\n{line}\n\n" for at, line in enumerate(lines, 1)).encode()


def as_message(body: str, subtype: str = "plain", subject: str = TITLE) -> EmailMessage:
    message = EmailMessage()
    message["From"], message["Subject"] = f"{AUTHOR} <office@example.org>", subject
    message["Date"] = "Sun, 01 Mar 2026 12:00:00 +0000"
    message.set_content(body, subtype)
    return message


def as_mbox(messages: Iterable[EmailMessage]) -> bytes:
    return b"".join(b"From office@example.org Sun Mar  1 12:00:00 2026\n%s\n" % bytes(each) for each in messages)


def as_warc_record(url: str, body: bytes, http: str | None = None) -> bytes:
    """A response with this status and these headers, or else plain text as in WET."""
    kind, label = ("response", "application/http; msgtype=response") if http else ("conversion", "text/plain")
    block = f"HTTP/1.1 {http}\r\n\r\n".encode() + body if http else body
    headers = f"WARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {DATE}T12:00:00Z\r\nContent-Type: {label}"
    return f"WARC/1.0\r\n{headers}\r\nContent-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"
