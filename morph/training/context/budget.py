"""How much work distilling may take on each kind of device."""

from typing import NamedTuple


class Budget(NamedTuple):
    layers: int | None  # of the transformer's, from the first; None keeps and trains them all
    rate: float  # at which they learn
    teacher_tokens: int  # about, that fine-tuning sees
    step_tokens: int  # at most
    reader_pieces: int  # about, that the transformer reads at a time
    text_tokens: int  # at most, that the teacher labels
    grid_tokens: int  # labelled at a time
    checkpoint_tokens: int
    student_tokens: int


BUDGETS = {
    "cpu": Budget(6, 1e-4, 470_000, 600, 400, 1_200_000, 1500, 50_000, 20_000_000),
    # At twice this rate, Finnish lost a point.
    "cuda": Budget(None, 5e-5, 5_000_000, 2000, 10**6, 15_000_000, 16_000, 2_000_000, 90_000_000),
}
