"""Thrift's compact encoding, as much of it as Parquet's page headers and footers use."""

from collections.abc import Sequence
from typing import NamedTuple


class Value(NamedTuple):
    kind: int
    data: bytes


def varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def i32(number: int) -> Value:
    return Value(5, varint(number << 1 ^ number >> 63))


def i64(number: int) -> Value:
    return Value(6, i32(number).data)


def string(text: str) -> Value:
    return binary(text.encode())


def binary(data: bytes) -> Value:
    return Value(8, varint(len(data)) + data)


def list_of(items: Sequence[Value]) -> Value:
    kind = items[0].kind if items else struct({}).kind
    header = bytes([min(len(items), 15) << 4 | kind])
    if len(items) >= 15:
        header += varint(len(items))
    return Value(9, header + b"".join(item.data for item in items))


def struct(fields: dict[int, Value | None]) -> Value:
    """Fields by their numbers, which must rise in steps under 16. None leaves a field out."""
    encoded, previous = bytearray(), 0
    for number, value in fields.items():
        if value is not None:
            encoded.append(number - previous << 4 | value.kind)
            encoded += value.data
            previous = number
    return Value(12, bytes(encoded) + b"\0")
