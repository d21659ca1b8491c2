"""A CRC-32 of a whole Parquet file, kept in its own metadata.

Page checksums leave out the pages' headers and the footer, where a flipped bit also changes rows.
"""

import os
from typing import IO

from zlib_ng.zlib_ng import crc32

KEY = "morph.crc32"
BLANK = "-" * 8
MARK = KEY.encode() + b"\x18\x08"  # in Thrift, the next field is a string of eight bytes
TAIL_BYTES = 1 << 20  # the metadata is this near the end
BLOCK_BYTES = 1 << 22


def sealed(ending: bytes, crc_before: int = 0) -> bytes:
    """The end of a file, or all of it, with the checksum in place of its BLANK."""
    before, mark, after = ending.rpartition(MARK + BLANK.encode())
    assert mark
    return b"%b%b%08x%b" % (before, MARK, crc32(ending, crc_before), after)


def is_whole(file: IO[bytes]) -> bool:
    rest, crc = max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES), 0
    file.seek(0)
    for start in range(0, rest, BLOCK_BYTES):
        crc = crc32(file.read(min(BLOCK_BYTES, rest - start)), crc)
    before, mark, after = file.read().rpartition(MARK)
    return after[:8] == b"%08x" % crc32(before + mark + BLANK.encode() + after[8:], crc)
