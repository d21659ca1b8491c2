"""What a kernel may call beside plain Python. The compiler has its own version of each."""

from typing import Any

import numpy as np


def prefetch(address: int | np.integer) -> None:
    """In a kernel, starts to bring this address into the processor's cache."""


def trailing_zeros(number: int) -> int:
    """In a kernel, one instruction."""
    return (number & -number).bit_length() - 1


def count_bits(number: int) -> int:
    """In a kernel, one instruction."""
    return int(number).bit_count()


def number_type(value: Any) -> str:
    """Numbers are widened, so that a kernel is not compiled again for each kind."""
    if isinstance(value, float | np.floating):
        return "float64"
    return "bool" if isinstance(value, bool | np.bool_) else "int64"
