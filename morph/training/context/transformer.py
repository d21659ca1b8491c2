"""A pretrained transformer, as a reader of grids of words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from morph.arrays.ragged import Table, offsets_of, spans
from morph.errors import MorphError
from morph.training.context.budget import Budget

MOST_PIECES = 6  # of a word; a longer one loses its middle


def open_transformer(name: str) -> tuple[Any, Any]:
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


class Reader(nn.Module):
    """Gives each word of a grid the transformer's states of its first and last pieces."""

    vectors: Tensor

    def __init__(self, name: str, forms: Sequence[str], budget: Budget) -> None:
        super().__init__()
        tokenizer, self.transformer = open_transformer(name)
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
        self._budget = budget
        if budget.layers:
            _shorten(self.transformer, budget.layers)

    def forward(self, grid: Table) -> Tensor:
        # A short schedule cannot overfit, and dropout would take a tenth of its time.
        self.transformer.train(self.training and not self._budget.layers)
        # Sentences of about as many pieces are read together, so that little is padding.
        lengths = (self._offsets[grid + 1] - self._offsets[grid]).sum(axis=0)
        order = lengths.argsort(kind="stable")
        groups = np.array_split(
            order, min(len(order), 1 + lengths.sum() // self._budget.reader_pieces)
        )
        states = torch.cat([self._read(grid.T[group]) for group in groups])
        return states[order.argsort()].transpose(0, 1).flatten(0, 1)

    def _read(self, words: Table) -> Tensor:
        """A row is a sentence."""
        device, sizes = self.vectors.device, self._offsets[words + 1] - self._offsets[words]
        lasts = sizes.cumsum(axis=1)
        places = np.arange(lasts.max() + 2)
        pieces = np.full((len(words), len(places)), self._end)
        pieces[:, 0] = self._start
        inner = (places > 0) & (places <= lasts[:, -1:])
        pieces[inner] = self._pieces[spans(self._offsets[words.ravel()], sizes.ravel())]
        ends = np.stack([lasts - sizes + 1, lasts], axis=2)
        ends += len(places) * np.arange(len(words))[:, None, None]
        ids, mask, ends_at = (
            torch.from_numpy(each).to(device)
            for each in (pieces, places <= lasts[:, -1:] + 1, ends.ravel())
        )
        is_quick = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
        with torch.autocast(device.type, torch.bfloat16, enabled=is_quick):
            states = self.transformer(inputs_embeds=self.vectors[ids], attention_mask=mask)[0]
        return states.flatten(0, 1).index_select(0, ends_at).view(*words.shape, -1).float()


def _shorten(transformer: Any, count: int) -> None:
    """Keeps the first layers, and leaves only the upper half of those to learn."""
    for layers in list(transformer.modules()):
        if (
            isinstance(layers, nn.ModuleList)
            and len(layers) == transformer.config.num_hidden_layers
        ):
            del layers[count:]
            transformer.requires_grad_(False)
            layers[len(layers) // 2 :].requires_grad_(True)
