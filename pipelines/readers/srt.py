"""SubRip subtitles, without their numbers, times and styles. A sentence may run over many cues."""

import html
import re
from collections.abc import Iterator
from itertools import batched

from morph.pipelines.readers.markup import Paragraphs, pieces
from morph.pipelines.readers.source import Block, Format, Source

TIME = r"\d{1,3}:\d\d:\d\d(?:[,.]\d{1,3})?"
SRT = re.compile(rf"\s*\d+[ \t]*\n\s*{TIME} *--> *{TIME}".encode())
CUE = re.compile(rf"\n[ \t]*(?:\d+\s*\n[ \t]*)?({TIME}) *--> *({TIME}).*")
STYLE = re.compile(r"</?(?:[ibus]|font)\b[^<>]*>|\{\\[^{}]*\}", re.IGNORECASE)
STOPS = tuple(stop + quote for stop in ".!?" for quote in ("", '"', "”"))
LONGEST_PAUSE = 5  # seconds, within a paragraph
HELD_CHARACTERS = 40  # a cue's number may come in one piece of the file, and its times in the next


def _seconds(time: str) -> int:
    hours, minutes, rest = time.split(":")
    return 3600 * int(hours) + 60 * int(minutes) + int(rest[:2])


def blocks(source: Source) -> Iterator[Block]:
    paragraphs, rest, said, last_end = Paragraphs(source), "", "", ""

    def add(text: str) -> None:
        nonlocal said
        text = STYLE.sub("", text) if "<" in text or "{" in text else text
        paragraphs.bits += (html.unescape(text), " ")
        said = text.rstrip() or said

    for piece in pieces(source):
        text = rest + piece.decode().replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
        before, *cues = CUE.split("\n" + text)
        for start, end, after in batched(cues, 3, strict=True):
            add(before)
            has_ended = said.endswith(STOPS) and not said.endswith("...")
            if has_ended or (last_end and _seconds(start) - _seconds(last_end) > LONGEST_PAUSE):
                paragraphs.end_paragraph()
            before, last_end = after, end
        if not last_end and text.strip(" \t\n0123456789"):
            raise source.error("no subtitle's times are in its beginning; give another --format")
        cut = before.rfind("\n", 0, -HELD_CHARACTERS) + 1
        add(before[:cut])
        rest = before[cut:]
        yield from paragraphs.take()
    add(rest)
    paragraphs.end_document()
    yield from paragraphs.take()


FORMAT = Format("srt", (".srt",), SRT.match, blocks, {"encoding"}, has_cuts=False)
