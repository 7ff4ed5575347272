"""Finding what a web page says, apart from the site's menus, sidebars and footers."""

import re
from collections import Counter

from selectolax.lexbor import LexborNode

from improbable.readers.extractors.visible_text import remove, remove_hidden

_CODE_CLASS = re.compile(r"code|highlight|lang|programlisting|prettyprint|brush|syntax|\bsrc\b", re.IGNORECASE)
_NOT_PROSE = ["script", "style", "noscript", "template", "svg", "select", "dialog"]
_FURNITURE_TAGS = {"nav", "footer", "search"}
_FURNITURE_ROLES = {
    *("navigation", "banner", "contentinfo", "complementary", "search"),
    *("dialog", "alertdialog", "menu", "menubar", "toolbar", "tablist", "doc-toc"),
}
# Words of a class or an id, as in `site-footer`, `navheader` or `mainMenu`.
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:top|sub|main|site|side|page|sphinx|doc)?"
    r"(?:nav(?:igation|bar|box|header|footer|links|path)?|menu(?:bar)?|sidebar|footer|masthead|breadcrumbs?|toc"
    r"|cookies?|consent|share|sharing|social|related|newsletter|pager|pagination|skip|ads?|advert(?:isement)?|promo)"
    r"(?![a-z])"
)
_HEADER_NAME = re.compile(r"(?<![\w-])(?:(?:site|page|top|global)[-_]?)?(?:header|banner)(?![\w-])")
_ANCHOR_CLASSES = {"headerlink", "anchor", "hash-link"}
_CONTAINERS = {"div", "ul", "ol", "dl", "table", "tr", "td", "p", "section", "form", "center", "menu"}
_LINKS_BETWEEN_PAGES = {"next", "prev", "previous", "up", "alternate"}

# In characters. A notice is shorter than a passage, and a page with less than a sentence left has lost its point.
_PASSAGE, _SENTENCE = 500, 80
_MENU_LINKS, _MENU_SHARE = 3, 0.7


def main_content(body: LexborNode) -> LexborNode:
    """The element that holds it, cleared of the rest."""
    remove_hidden(body)
    body.strip_tags(_NOT_PROSE)
    main = next((node for node in body.css("main, [role=main]") if _length(node)), None)
    root = main or body
    _remove_furniture(root, is_declared=main is not None)
    if main is None:
        articles = body.css("article")
        if len(articles) == 1 and 2 * _length(articles[0]) > _length(body):
            root = articles[0]
        _remove_menus(root)
    remove_code(root)
    return root


def remove_code(root: LexborNode) -> None:
    """A bare `<pre>` may as well hold verse or a letter, and stays."""
    for node in root.css("pre"):
        first, parent = node.first_child, node.parent
        classes = " ".join(each.attrs.get("class") or "" for each in (node, parent) if each and each.is_element_node)
        if (first and first.tag == "code") or _CODE_CLASS.search(classes):
            remove(node)


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _link_length(node: LexborNode) -> int:
    return sum(map(_length, node.css("a[href]")))


def _remove_furniture(root: LexborNode, is_declared: bool) -> None:
    """What the page itself marks as such, by its tag, its role or its name."""
    half = _length(root) / 2
    doubtful = []
    for node in list(root.traverse())[1:]:
        tag = node.tag
        if tag in _CONTAINERS or tag in ("aside", "header"):
            attributes = node.attributes
            if attributes.get("role") in _FURNITURE_ROLES or tag == "aside":
                doubtful.append((node, tag != "aside" or not is_declared))
            elif tag == "header" or (attributes and tag != "section"):  # A section's id is made from its heading.
                name = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
                is_header = not is_declared and (tag == "header" or _HEADER_NAME.search(name))
                if _FURNITURE_NAME.search(name.lower()) or (is_header and not _heads_content(node)):
                    doubtful.append((node, False))
        elif tag in _FURNITURE_TAGS:
            doubtful.append((node, True))
        elif tag == "a":
            attributes = node.attributes
            if attributes.get("rel") in _LINKS_BETWEEN_PAGES or attributes.get("accesskey"):
                parent = node.parent
                doubtful.append((parent if parent and parent.tag == "p" else node, False))
            elif attributes.get("class") in _ANCHOR_CLASSES and _length(node) < 2:
                remove(node)
        elif tag == "button" and node.parent and node.parent.tag in _CONTAINERS:  # In a heading it holds the heading.
            doubtful.append((node, False))
    for node, is_sure in doubtful:
        length = _length(node)
        # A wrapper may be named for the menu beside it, and an unclosed <nav> holds the whole page.
        is_lesser = length < half or (is_sure and length < 2 * half - _SENTENCE and not node.css_first("h1, article"))
        if node.tag == "aside" and is_declared:  # Within the main content, it is a note.
            is_lesser = False
        is_links = _link_length(node) > length * (1 / 3 if is_lesser else _MENU_SHARE)
        if node.mem_id != root.mem_id and (is_links or (is_lesser and (is_sure or length < _PASSAGE))):
            remove(node)


def _heads_content(header: LexborNode) -> bool:
    """An article's header holds its heading and its summary; a site's holds links."""
    parent = header.parent
    is_inside = parent is not None and parent.tag in ("article", "section")
    return is_inside or (header.css_first("h1, h2") is not None and 3 * _link_length(header) < _length(header))


def _remove_menus(root: LexborNode) -> None:
    """Blocks that are nearly all links, unless the page is little else."""
    blocks: dict[int, LexborNode] = {}
    links: Counter[int] = Counter()
    linked: Counter[int] = Counter()
    for link in root.css("a[href]"):
        length, node = _length(link), link.parent
        for _ in range(4):  # From a link in a list's item, or in a table's cell, to the list or the table.
            if node is None or node.mem_id == root.mem_id:
                break
            if node.tag in _CONTAINERS and node.tag != "tr":
                blocks[node.mem_id] = node
                links[node.mem_id] += 1
                linked[node.mem_id] += length
            node = node.parent
    menus = [node for key, node in blocks.items() if links[key] >= _MENU_LINKS and _is_menu(_length(node), linked[key])]
    if menus and _length(root) - _link_length(root) >= _SENTENCE:
        for node in menus:
            remove(node)


def _is_menu(length: int, linked: int) -> bool:
    return linked > _MENU_SHARE * length and length - linked < _PASSAGE
