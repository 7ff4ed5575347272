"""The time that a page takes follows its depth and its number of nodes, so those are what is bounded."""

import pytest
from reading import texts

from improbable.readers.extractors.html_attributes import MAX_ATTRIBUTES
from improbable.readers.extractors.html_nesting import MAX_DEPTH, STEP_TAGS
from improbable.readers.extractors.visible_text import parse

LINES = 5000
PILES = [
    "<font size=2>w{0} <br>\n",
    "<FONT color={0}>w{0}\n",
    "<p><font color={0}><b id={0}>w{0}\n",
    "<div>w{0}",
    "<span>w{0} </i>",
    "<ul><li>w{0}",
    "<li><dd>w{0}",
    "<table><tr><td>w{0}",
    "<blockquote><pre>w{0}",
    "<svg>w{0} </x>",
    "<x{0}>w{0} ",
    "<div/>w{0}",
]


def shape(page):
    depths = {}
    for node in parse(page).root.traverse():
        depths[node.mem_id] = depths.get(node.parent.mem_id, 0) + 1
    return max(depths.values()), len(depths)


@pytest.mark.parametrize("closing", ["", "</div></span></font></table>"])
@pytest.mark.parametrize("line", PILES)
def test_tags_that_pile_up_leave_a_shallow_tree_and_all_the_text(line, closing):
    page = ("".join(map(line.format, range(LINES))) + closing * LINES).encode()
    depth, nodes = shape(page)
    assert depth <= MAX_DEPTH + STEP_TAGS and nodes <= 3 * page.count(b"<")
    assert texts("p.html", page)["p.html"].split() == [f"w{number}" for number in range(LINES)]


@pytest.mark.parametrize("attribute", [" a{}", ' a{}="x > y"', "\na{}='< i'", "/a{}=1 "])
def test_a_tag_with_a_vast_number_of_attributes_is_divided(attribute):
    attributes = "".join(map(attribute.format, range(20_000)))
    page = f"<script>if (a<b {attributes}) c()</script><p>un<b{attributes}>broken</b><p hidden{attributes}>no".encode()
    assert max(len(node.attributes) for node in parse(page).root.traverse()) == MAX_ATTRIBUTES
    assert texts("p.html", page) == {"p.html": "unbroken"}


def test_the_rest_of_such_a_page_is_read_as_usual():
    rest = "<script>if (a<font && b) c()</script><div hidden>no</div><p>un<font title='a>b'>broken<p>next"
    text = texts("p.html", ("<font>\n" * LINES + rest).encode())["p.html"]
    assert text.strip() == "unbroken\n\nnext"
