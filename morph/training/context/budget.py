"""How much work distilling may take on each kind of device."""

from typing import NamedTuple


class Budget(NamedTuple):
    layers: int | None  # of the transformer's, from the first; None keeps and trains them all
    rate: float  # at which they learn
    teacher_tokens: int  # about, that fine-tuning sees
    usual_epochs: int
    step_tokens: int  # at most
    reader_pieces: int  # about, that the transformer reads at a time
    text_tokens: int  # at most, that the teacher labels
    grid_tokens: int  # labelled at a time
    checkpoint_tokens: int
    student_tokens: int  # about, that the student sees


BUDGETS = {
    "cpu": Budget(
        layers=6,
        rate=1e-4,
        teacher_tokens=470_000,
        usual_epochs=4,
        step_tokens=600,
        reader_pieces=400,
        text_tokens=700_000,
        grid_tokens=1500,
        checkpoint_tokens=50_000,
        student_tokens=20_000_000,
    ),
    "cuda": Budget(
        layers=None,
        rate=5e-5,  # at twice this, Finnish lost a point
        teacher_tokens=5_000_000,
        usual_epochs=14,
        step_tokens=2000,
        reader_pieces=1_000_000,
        text_tokens=15_000_000,
        grid_tokens=16_000,
        checkpoint_tokens=2_000_000,
        student_tokens=90_000_000,
    ),
}
