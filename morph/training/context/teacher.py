"""Fine-tunes a pretrained transformer to choose among a model's readings, and labels text by it."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from morph.analyzer import Analyzer
from morph.arrays.ragged import Table, offsets_of, spans
from morph.context.model import token_grids
from morph.errors import MorphError
from morph.training.context.corpus import Corpus, Minibatch, Part
from morph.training.context.encoder import kept
from morph.training.context.network import Scorer
from morph.training.context.text import MOST_BLOCKS, text_sentences, varied
from morph.training.lines import Block
from morph.training.loop import Run, fit, replacing

WIDTH = 256
DROPOUT, FEATURE_DROPOUT = 0.2, 0.4
MOST_PIECES = 6  # of a word; a longer one loses its middle
TOKENS_SEEN = 5_000_000  # about, within these numbers of epochs
FEWEST_EPOCHS, MOST_EPOCHS = 2, 14
STEPS_AN_EPOCH = 160  # likewise, within these sizes
FEWEST_TOKENS, MOST_TOKENS = 300, 2000
TRANSFORMER_RATE, HEAD_RATE = 5e-5, 1e-3  # at twice the first, Finnish lost a point
WARM_UP = 0.06
LABELLED = {"cpu": (1000, 100_000), "cuda": (16_000, 2_000_000)}  # tokens a grid and a checkpoint
SOFTENING = 2  # shows the student which of the wrong readings come near
RARE_IN_GOLD, RARE_IN_TEXT = 0.08, 0.25  # shares of the sentences


class Teaching:
    """A transformer's name or folder, and the text for it to label. Faults show at once."""

    def __init__(self, name: str, text: Iterable[Block]) -> None:
        self.name, self.text = name, list(islice(text, MOST_BLOCKS))
        if all(block.text.isspace() for block in self.text):
            raise MorphError("the text for the teacher has no words")
        _open_transformer(name)


def _open_transformer(name: str) -> tuple[Any, Any]:
    """The tokenizer and the encoder, from the Hugging Face hub or a folder."""
    try:
        import transformers
    except ModuleNotFoundError as error:
        raise MorphError(f"--teacher needs morph's `distil` extra ({error})") from error
    transformers.logging.set_verbosity_error()  # it would list the unused heads
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        encoder = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise MorphError(f"the teacher {name!r} cannot be loaded: {cause}") from error
    if None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id):
        raise MorphError(f"the teacher {name!r} is not an encoder of BERT's kind")
    return tokenizer, encoder


class _Reader(nn.Module):
    """Gives each word of a grid the transformer's states of its first and last pieces."""

    vectors: Tensor

    def __init__(self, name: str, forms: Sequence[str]) -> None:
        super().__init__()
        tokenizer, self.transformer = _open_transformer(name)
        words = [[form] for form in forms]
        split = tokenizer(words, is_split_into_words=True, add_special_tokens=False).input_ids
        half, unknown = MOST_PIECES // 2, [tokenizer.unk_token_id]
        split = [each[:half] + each[half:][-half:] or unknown for each in split]
        ends = [tokenizer.cls_token_id, tokenizer.sep_token_id]
        used, pieces = np.unique(np.concatenate([ends, *split]), return_inverse=True)
        (self._start, self._end), self._pieces = pieces[:2], pieces[2:]
        self._offsets = offsets_of(list(map(len, split)))
        # The pieces' vectors stay frozen, and out of the checkpoints.
        table = self.transformer.get_input_embeddings().weight.detach()
        self.register_buffer("vectors", table[used], persistent=False)
        self.transformer.set_input_embeddings(nn.Embedding(0, table.shape[1]))
        self.size = 2 * self.transformer.config.hidden_size
        self.longest = (self.transformer.config.max_position_embeddings - 4) // MOST_PIECES

    def forward(self, grid: Table) -> Tensor:
        words, device = grid.T, self.vectors.device
        sizes = self._offsets[words + 1] - self._offsets[words]
        lasts = sizes.cumsum(axis=1)
        places = np.arange(lasts.max() + 2)
        pieces = np.full((len(words), len(places)), self._end)
        pieces[:, 0] = self._start
        inner = (places > 0) & (places <= lasts[:, -1:])
        pieces[inner] = self._pieces[spans(self._offsets[words.ravel()], sizes.ravel())]
        ends = (
            np.stack([lasts - sizes + 1, lasts], axis=2)
            + len(places) * np.arange(len(words))[:, None, None]
        )
        ids, mask, ends_at = (
            torch.from_numpy(each).to(device)
            for each in (pieces, places <= lasts[:, -1:] + 1, ends.swapaxes(0, 1).ravel())
        )
        is_quick = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
        with torch.autocast(device.type, torch.bfloat16, enabled=is_quick):
            states = self.transformer(inputs_embeds=self.vectors[ids], attention_mask=mask)[0]
        return states.flatten(0, 1).index_select(0, ends_at).view(grid.size, -1).float()


class _Head(nn.Module):
    """Lets a word see its neighbours' readings too."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True)
        self.out = nn.Linear(3 * WIDTH, WIDTH + 1)

    def forward(self, words: Tensor) -> Tensor:
        both = torch.cat([words, self.lstm(words)[0]], dim=2)
        return self.out(kept(both, DROPOUT * self.training))


class Teacher(Scorer):
    def __init__(self, name: str, corpus: Corpus) -> None:
        super().__init__(len(corpus.vocabulary.keys), WIDTH, _Head(), FEATURE_DROPOUT, masked=0)
        self.reader = _Reader(name, corpus.forms)
        self.norm, self.narrow = nn.LayerNorm(WIDTH), nn.Linear(self.reader.size, WIDTH)

    def encode(self, words: Tensor, batch: Minibatch) -> Tensor:
        read, rate = torch.cat(list(map(self.reader, batch.grids))), DROPOUT * self.training
        return super().encode(kept(self.norm(words), rate) + self.narrow(kept(read, rate)), batch)


def fit_teacher(name: str, corpus: Corpus, run: Run) -> Teacher:
    torch.manual_seed(run.seed)
    teacher = Teacher(name, corpus).to(run.device)
    offsets = corpus.sentence_offsets[: corpus.gold_sentences + 1]
    epochs = run.epochs or int(np.clip(TOKENS_SEEN // offsets[-1], FEWEST_EPOCHS, MOST_EPOCHS))
    size = int(np.clip(offsets[-1] // STEPS_AN_EPOCH, FEWEST_TOKENS, MOST_TOKENS))
    grids = list(token_grids(offsets, size, teacher.reader.longest))
    pretrained = list(teacher.reader.parameters())
    others = {teacher.table.weight, *pretrained}
    head = [each for each in teacher.parameters() if each not in others]
    groups = [{"params": pretrained, "lr": TRANSFORMER_RATE}, {"params": head, "lr": HEAD_RATE}]
    optimizers = (
        torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
        torch.optim.SparseAdam(teacher.table.parameters(), HEAD_RATE),
    )

    optimizers[0].register_step_pre_hook(lambda *_: _clip(pretrained))

    def loss(indices: Table) -> Tensor:
        return teacher.loss(corpus.minibatch([grids[indices[0]]], run.device)) / size

    fit("teacher", teacher, optimizers, loss, len(grids), 1, epochs, run, warm_up=WARM_UP)
    return teacher


def _clip(parameters: Sequence[Tensor]) -> None:
    nn.utils.clip_grad_norm_(parameters, 1.0)


def label(corpus: Corpus, teacher: Teacher, run: Run) -> None:
    """Makes the teacher's probabilities the targets, among the readings that fit any labels."""
    offsets = corpus.sentence_offsets
    firsts = np.unique(offsets.searchsorted(range(0, offsets[-1], LABELLED[run.device][1])))
    for first, last in pairwise(np.union1d(firsts, len(offsets) - 1)):
        own = offsets[first : last + 1]
        checkpoint = run.checkpoints / f"labels-{first}-{last}.pt" if run.checkpoints else None
        if checkpoint and checkpoint.exists():
            chances = torch.load(checkpoint, weights_only=True)
        else:
            chances = _chances(corpus, teacher, own, run.device)
            if checkpoint:
                with replacing(checkpoint) as path:
                    torch.save(chances, path)
            run.say(f"teacher: labelled {own[-1]:,} of {offsets[-1]:,} words")
        corpus.wanted[corpus.target_rows(np.arange(own[0], own[-1]))] *= chances.numpy()
    corpus.is_distilled = True


@torch.inference_mode()
def _chances(corpus: Corpus, teacher: Teacher, offsets: Table, device: str) -> Tensor:
    """Of the rows of some neighbouring sentences."""
    first, rows = offsets[0], corpus.target_rows(np.arange(offsets[0], offsets[-1]))
    chances = torch.empty(len(rows), dtype=torch.half)
    for grid in token_grids(offsets - first, LABELLED[device][0], teacher.reader.longest):
        batch = corpus.minibatch([grid + first], device)
        verdict = teacher(batch._replace(taught=torch.arange(len(batch.wanted), device=device)))
        # None is left at 0, as it may be the only one that a gold label allows.
        softened = (verdict.chances / SOFTENING).exp().clamp(min=1e-5)
        chances[corpus.target_rows(grid.ravel() + first) - rows[0]] = softened.half().cpu()
    return chances


def distilled(
    teaching: Teaching, analyzer: Analyzer, folds: Iterable[Part], least_folds: int, run: Run
) -> Corpus:
    """The treebank and the text, with their altered copies, as the teacher labels them."""
    text = varied(analyzer, text_sentences(analyzer, teaching.text), RARE_IN_TEXT, run.seed)
    parts = ((each, varied(each, own, RARE_IN_GOLD, run.seed)) for each, own in folds)
    corpus = Corpus(parts, (analyzer, text), least_folds)
    # cuDNN's attention would plan anew for each shape of grid.
    with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]):
        label(corpus, fit_teacher(teaching.name, corpus, run), run)
    return corpus
