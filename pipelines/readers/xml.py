"""TEI and plain XML: the text without the header, with block elements as paragraphs."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from morph.pipelines.readers.markup import JOIN, Paragraphs, pieces, tidy
from morph.pipelines.readers.source import BOM, Block, Format, Source


def _names(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())


XML = re.compile(rb"\s*(<\?xml\s|<!DOCTYPE\s|<TEI[\s>.]|<teiCorpus[\s>])")
TEI_DOCUMENTS = _names("TEI TEI.2")
PLAIN_DOCUMENTS = _names("doc document article post item record entry text")  # under the root
HEADERS = _names("teiHeader header metadata meta")
SKIPPED = _names("facsimile standOff fw del rdg figDesc binaryObject script style")
UNCHOSEN = _names("sic orig abbr")  # inside <choice>
# An element of none of these lists starts a paragraph, unless it stands in the middle of text.
PARAGRAPHS = _names("p para ab head l item cell speaker byline dateline trailer label caption s u")
BLOCKS = _names("div lg list table row sp body front back text figure br") | PARAGRAPHS - {"s", "u"}
INLINE = _names(
    "hi emph foreign w c pc seg name persName placeName orgName rs date num ref term q said choice"
    " corr reg expan ex add supplied unclear subst app lem g pb cb milestone anchor gap"
    " b i em strong span a sub sup"
)
# Where TEI's header gives the fields. The first to be met wins.
FIELDS = {
    "title": re.compile(r"(.*/)?titlestmt/title"),
    "author": re.compile(r"(.*/)?(titlestmt|sourcedesc/.*)/author"),
    "date": re.compile(r"(.*/)?(creation|sourcedesc|correspaction)/(.*/)?date"),
    "published": re.compile(r"filedesc/publicationstmt/date"),
}
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


@cache
def _local(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


class _Header:
    """Reads the fields of a document's header."""

    def __init__(self, fields: dict[str, str], is_tei: bool) -> None:
        self._fields, self._is_tei = fields, is_tei
        self._open: list[tuple[str, int, str]] = []  # each name, where its text starts, its date
        self.bits: list[str] = []

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        if name in ("forename", "surname"):
            self.bits.append(" ")
        self._open.append((name, len(self.bits), attributes.get("when", "")))

    def end(self) -> None:
        path = "/".join(name for name, _, _ in self._open)
        name, first, when = self._open.pop()
        if self._is_tei:
            names = [field for field, place in FIELDS.items() if place.fullmatch(path)]
        else:
            names = [] if self._open else [name]
        for field in names:
            if value := when or tidy("".join(self.bits[first:])):
                self._fields.setdefault(field, value)

    def close(self) -> None:
        if self._is_tei and (published := self._fields.pop("published", None)):
            self._fields.setdefault("date", published)


class _Target:
    """What lxml calls as it parses, so that no tree is built."""

    def __init__(self, paragraphs: Paragraphs) -> None:
        self._out = paragraphs
        self._bits = paragraphs.bits  # where text goes now
        self._open: list[tuple[str, bool]] = []  # each name, and whether it stands among text
        self._is_mixed = False
        self._header: _Header | None = None
        self._is_tei = False
        self._aside_depth = 0  # of the header, note or skipped element that is open
        self._notes: list[list[str]] = []

    def data(self, text: str) -> None:
        self._bits.append(text)
        if not self._aside_depth and not text.isspace():
            self._is_mixed = True

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name, depth = _local(tag), len(self._open)
        is_unchosen = name in UNCHOSEN and depth and self._open[-1][0] == "choice"
        self._open.append((name, self._is_mixed))
        if self._header:
            self._header.start(name, attributes)
        elif name == "lb":
            self._bits.append(JOIN if attributes.get("break") == "no" else " ")
        elif self._aside_depth:
            self._bits.append(" " if name in BLOCKS else "")
        elif not depth or self._is_document(name, depth):
            self._start_document(name, attributes)
        elif name in INLINE:
            self._is_mixed = True
        elif name in SKIPPED or name in HEADERS or name == "note" or is_unchosen:
            self._start_aside(name)
        elif name in BLOCKS or not self._is_mixed:
            self._break()
            self._is_mixed = name in PARAGRAPHS
        elif name in PARAGRAPHS:
            self._bits.append(" ")

    def end(self, tag: str) -> None:
        name, was_mixed = self._open.pop()
        depth = len(self._open)
        if depth + 1 == self._aside_depth:
            if self._header:
                self._header.close()
            self._bits, self._header, self._aside_depth = self._out.bits, None, 0
        elif self._header:
            self._header.end()
        elif self._aside_depth or (depth and name in INLINE) or name == "lb":
            return
        elif not depth or self._is_document(name, depth):
            self._break()
            self._out.end_document()
        elif name in BLOCKS:
            self._break()
        self._is_mixed = was_mixed

    def close(self) -> None:
        pass

    def _is_document(self, name: str, depth: int) -> bool:
        return name in TEI_DOCUMENTS or (
            depth == 1 and not self._is_tei and name in PLAIN_DOCUMENTS
        )

    def _start_document(self, name: str, attributes: Mapping[str, str]) -> None:
        """The attributes and header of a collection give way to those of its documents."""
        self._break()
        if not self._out.has_text:
            self._out.id, self._out.fields = None, {}
        self._out.end_document()
        self._is_tei |= name in TEI_DOCUMENTS or name == "teicorpus"
        self._is_mixed = False
        self._out.id = attributes.get(XML_ID) or attributes.get("id")
        if not self._is_tei:
            self._out.fields = {
                name: value
                for name, value in attributes.items()
                if name != "id" and "}" not in name
            }

    def _start_aside(self, name: str) -> None:
        self._aside_depth, self._bits = len(self._open), []
        if name in HEADERS:
            self._header = _Header(self._out.fields, self._is_tei)
            self._bits = self._header.bits
        elif name == "note":  # it follows its paragraph, so as not to cut a sentence
            self._notes.append(self._bits)

    def _break(self) -> None:
        self._out.end_paragraph()
        for note in self._notes:
            self._out.bits += note
            self._out.end_paragraph()
        self._notes.clear()


def blocks(source: Source) -> Iterator[Block]:
    from lxml import etree

    if source.span.start or not source.head.strip():
        return
    paragraphs = Paragraphs(source)
    parser = etree.XMLParser(
        target=_Target(paragraphs), encoding="utf-8", resolve_entities="internal", no_network=True
    )
    try:
        for index, piece in enumerate(pieces(source)):
            parser.feed(piece if index else piece.removeprefix(BOM).lstrip())
            yield from paragraphs.take()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise source.error(f"not well-formed XML: {error.msg}") from error
    for entry in parser.feed_error_log:
        if "ENTITY" in entry.type_name:
            raise source.error(f"line {entry.line}: {entry.message}; external files are never read")
    yield from paragraphs.take()


FORMAT = Format("xml", (".xml", ".tei"), XML.match, blocks, {"encoding"}, has_cuts=False)
