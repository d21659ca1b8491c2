"""Divides input files into units, keeping those of an earlier run that still fit."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from morph.errors import MorphError, UsageError
from morph.pipelines import storage
from morph.schemas.annotate_job import Unit
from morph.schemas.output import MAX_SHARD_NUMBER

SMALLEST_SHARD, LARGEST_SHARD = 2 << 20, 16 << 20
SHARDS_WANTED = 12
SMALLEST_PACK, PACKS_WANTED = 1 << 20, 40
USUAL_COMPRESSION = 4
FILE_COST = 256  # in bytes of text, so that many tiny files are shared out too
DIGITS, MORE_DIGITS, MOST_DIGITS = 6, 4, 100  # of a place

# How a unit is shared among workers: not at all, by byte ranges, or by those of a plain copy or
# of a spool. A stream is not shared either, but its length shows only as it is read.
WHOLE, RANGES, COPY, SPOOL, STREAM = "whole", "ranges", "copy", "spool", "stream"


class Share(NamedTuple):
    unit: Unit
    files: Sequence[storage.File]


def weight(file: storage.File) -> int:
    """About as many bytes of plain text as take the same work."""
    return file.size * (USUAL_COMPRESSION if file.compression else 1) + FILE_COST


def choose_shard_size(total_weight: int, asked: int | None) -> int:
    if asked is None:
        return min(max(total_weight // SHARDS_WANTED, SMALLEST_SHARD), LARGEST_SHARD)
    if not 1 <= asked <= LARGEST_SHARD:
        raise UsageError(f"--shard-size must be from 1 to {LARGEST_SHARD} bytes, not {asked}")
    return asked


def choose_pack_size(total_weight: int, shard_size: int) -> int:
    """Small files share a shard, and an update redoes all of it, so those shards are smaller."""
    return min(max(total_weight // PACKS_WANTED, SMALLEST_PACK), shard_size)


def fingerprint(files: Sequence[storage.File], settings: object = None) -> str:
    marks = [(file.name, file.size, file.modified) for file in files]
    return hashlib.sha256(ascii((marks, settings)).encode()).hexdigest()[:32]


def plan_units(
    files: Sequence[storage.File],
    earlier: Sequence[Unit],
    settings: str,
    shard_size: int,
    pack_size: int,
    splitting_of: Callable[[storage.File], str],
) -> list[Share]:
    """`splitting_of` tells how to share a file that is too large for one shard."""

    def key(pack: Sequence[storage.File], serial: int, splitting: str) -> str:
        return fingerprint(pack, (settings, serial, splitting))

    starts = {file.name: index for index, file in enumerate(files)}
    kept: list[tuple[int, Unit]] = []
    for unit in earlier:
        start = starts.get(unit.first_file, -1)
        follows = start >= (kept[-1][0] + kept[-1][1].files if kept else 0)
        if follows and unit.key == key(
            files[start : start + unit.files], unit.serial, unit.splitting
        ):
            kept.append((start, unit))
    taken = {unit.serial for _, unit in kept}
    serials = (serial for serial in count() if serial not in taken)
    shares: list[Share] = []
    done = 0
    for start, next_unit in [*kept, (len(files), None)]:
        packs = list(_packs(files[done:start], pack_size))
        large = [pack[0] for pack in packs if weight(pack[0]) > shard_size]
        splittings = dict(zip(large, storage.in_parallel(splitting_of, large), strict=True))
        after = shares[-1].unit.place if shares else None
        places = places_between(after, next_unit and next_unit.place, len(packs))
        for pack, place, serial in zip(packs, places, serials, strict=False):
            how = splittings.get(
                pack[0], STREAM if any(file.compression for file in pack) else WHOLE
            )
            unit = Unit(
                place, checked(serial), pack[0].name, len(pack), how, key(pack, serial, how)
            )
            shares.append(Share(unit, pack))
        if next_unit:
            done = start + next_unit.files
            shares.append(Share(next_unit, files[start:done]))
    return shares


def places_between(after: str | None, before: str | None, count: int) -> list[str]:
    """Names that sort between two others, so that no shard need be renamed.

    A place is the digits of a fraction. A minus puts it before all those without.
    """
    if not count:
        return []
    if before is None:
        first = 0 if after is None else max(_number(after, DIGITS) + 1, 0)
        checked(first + count)
        return [f"{number:06d}" for number in range(first, first + count)]
    digits = widest = max(len(place.lstrip("-")) for place in (after or "", before))
    while True:
        low = -(10**digits) if after is None else _number(after, digits)
        room = _number(before, digits) - low - 1 - count
        if room >= 0:
            break
        digits += MORE_DIGITS
    if digits > MOST_DIGITS:
        raise MorphError("too many updates have added files at one place; use --overwrite once")
    # Next to the newest neighbour, as the next update is likely to add to the same side.
    hugs_before = after is None or len(before.lstrip("-")) > len(after.lstrip("-"))
    first = low + 1 + (room // 2 if digits > widest else room if hugs_before else 0)
    numbers = range(first, first + count)
    return [f"{'-' * (number < 0)}{number % 10**digits:0{digits}d}" for number in numbers]


def _number(place: str, digits: int) -> int:
    return int(place.lstrip("-").ljust(digits, "0")[:digits]) - place.startswith("-") * 10**digits


def _packs(files: Sequence[storage.File], pack_size: int) -> Iterator[list[storage.File]]:
    """Runs of neighbouring files that fit one shard, and larger files alone."""
    pack: list[storage.File] = []
    size = 0
    for file, added in zip(files, map(weight, files), strict=True):
        if pack and size + added > pack_size:
            yield pack
            pack, size = [], 0
        pack.append(file)
        size += added
    if pack:
        yield pack


def checked(count: int) -> int:
    if count > MAX_SHARD_NUMBER:
        raise MorphError(f"the input needs over {MAX_SHARD_NUMBER} shards; split it between jobs")
    return count
