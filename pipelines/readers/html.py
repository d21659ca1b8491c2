"""HTML: a page's text, without its head, scripts and styles."""

import re
from collections.abc import Iterator, Mapping

from morph.pipelines.readers.markup import Paragraphs, pieces, tidy
from morph.pipelines.readers.source import BOM, Block, Format, Source

HTML = re.compile(
    rb"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+(<!doctype\s+html|<html[\s>]|<head>|<body[\s>])",
    re.I | re.S,
)
SKIPPED = {
    "script",
    "style",
    "template",
    "noscript",
    "svg",
    "title",
    "iframe",
    "noframes",
    "rt",
    "rp",
}
BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd details dialog div dl dt"  # noqa: SIM905
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol"
    " option p pre section summary table td textarea th tr ul".split()
)
META_FIELDS = {"author": "author", "date": "date", "article:published_time": "date"}


class _Target:
    """What lxml calls as it parses, so that no tree is built."""

    def __init__(self, paragraphs: Paragraphs) -> None:
        self._out = paragraphs
        self._skipped: list[str] = []
        self._skipping = self._preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in SKIPPED:
            self._skipping += 1
            self._skipped.clear()
        elif tag in BLOCKS and not self._skipping:
            self._out.end_paragraph()
            self._preformatted += tag == "pre"
        elif tag == "meta":
            name = (attributes.get("name") or attributes.get("property") or "").lower()
            if name in META_FIELDS and attributes.get("content"):
                self._out.fields.setdefault(META_FIELDS[name], attributes["content"])

    def end(self, tag: str) -> None:
        if tag in SKIPPED:
            self._skipping -= 1
            if tag == "title" and not self._skipping:
                self._out.fields.setdefault("title", tidy("".join(self._skipped)))
        elif tag in BLOCKS and not self._skipping:
            self._out.end_paragraph()
            self._preformatted -= tag == "pre"

    def data(self, text: str) -> None:
        if self._skipping:
            self._skipped.append(text)
            return
        *whole, rest = text.replace("\r\n", "\n").split("\n\n") if self._preformatted else [text]
        for paragraph in whole:
            self._out.bits.append(paragraph)
            self._out.end_paragraph()
        self._out.bits.append(rest)

    def close(self) -> None:
        self._out.end_document()


def blocks(source: Source) -> Iterator[Block]:
    from lxml import etree

    if source.span.start or not source.head.removeprefix(BOM).strip():
        return
    paragraphs = Paragraphs(source)
    parser = etree.HTMLParser(target=_Target(paragraphs), encoding="utf-8", huge_tree=True)
    for piece in pieces(source):
        parser.feed(piece.replace(BOM, b""))
        yield from paragraphs.take()
    parser.close()
    yield from paragraphs.take()


FORMAT = Format(
    "html", (".html", ".htm", ".xhtml"), HTML.match, blocks, {"encoding"}, has_cuts=False
)
