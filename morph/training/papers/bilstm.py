"""Silfverberg & Hulden (2018): a character BiLSTM and a word vector predict a set of tags."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from morph.arrays.ragged import Table
from morph.guessers.papers.bilstm import Alphabet, by_length
from morph.guessers.papers.word_vectors import WordVectors
from morph.guessers.torch_backend import Classifier
from morph.lexicon.compiler import compile_lexicon
from morph.lexicon.language import Language
from morph.lexicon.tagset import Tagset
from morph.lexicon.universal import universal
from morph.model_folder.files import GUESSER_FILE, GUIDE_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.assembly import start_model
from morph.training.data.dataset import Dataset
from morph.training.export import export_onnx
from morph.training.induction import lexemes_of
from morph.training.loop import Run, fit
from morph.training.papers.embeddings import WIDTH, train_vectors
from morph.training.papers.vector_files import load_vectors

UNKNOWN_WORD_RATE = 0.02
PUBLISHED_RATE = 1e-4


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    lstm_rate: float
    other_rate: float
    decay: bool
    by_token: bool  # an epoch takes a form as often as its count says, rather than once


PUBLISHED = Schedule(50, 1, PUBLISHED_RATE, PUBLISHED_RATE, decay=False, by_token=True)
BATCHED = Schedule(25, 64, 4e-3, 8e-4, decay=True, by_token=False)


def corner_width(progress: float) -> float:
    """How far the batched schedule rounds the corner of the L1 loss: fully at first, at last not.

    At a sharp corner, thousands of tags that are nearly right pull as hard as one that is wrong,
    which the paper's 8 million small steps average out, and a few large ones do not.
    """
    return float(np.interp(progress, (0.55, 0.85), (1, 0)))


def _tag_sets(data: Dataset, ids: Mapping[str, int]) -> tuple[dict[str, set[int]], dict[str, int]]:
    sets: dict[str, set[int]] = {}
    counts: dict[str, int] = {}
    for form, _, tag, count in data.readings():
        if tag in ids:
            sets.setdefault(form, set()).add(ids[tag])
            counts[form] = max(count, counts.get(form, 1))
    return sets, counts


def _batches(forms: Sequence[str], counts: Table, size: int, seed: int) -> list[Table]:
    random = np.random.default_rng(seed)
    groups = (random.permutation(np.repeat(group, counts[group])) for group in by_length(forms))
    return [group[start : start + size] for group in groups for start in range(0, len(group), size)]


def add_guesser(
    folder: ModelFolder,
    tagset: Tagset,
    data: Dataset,
    vectors: WordVectors,
    run: Run,
    schedule: Schedule,
) -> None:
    """Trains the guesser of a model whose lexicon already holds the training words."""
    sets, counts = _tag_sets(data, tagset.ids)
    forms, targets = list(sets), [list(tags) for tags in sets.values()]
    alphabet = Alphabet("".join(sorted(set("".join(forms)))))
    repeats = np.array([counts[form] if schedule.by_token else 1 for form in forms])
    batches = _batches(forms, repeats, schedule.batch_size, run.seed)
    spellings = [alphabet.encode([forms[index] for index in batch]) for batch in batches]

    torch.manual_seed(run.seed)
    sizes = {"letters": len(alphabet.letters), "width": vectors.width, "tags": len(tagset)}
    classifier = Classifier(**sizes)
    pretrained = torch.from_numpy(vectors.look_up(forms)[0])
    embeddings = nn.Embedding.from_pretrained(pretrained, freeze=False, sparse=True)
    module = nn.ModuleList([classifier, embeddings]).to(run.device)

    def loss_of(chosen: Table) -> Tensor:
        batch, letters = batches[chosen[0]], spellings[chosen[0]]
        gold = np.full((len(batch), len(tagset)), -1, np.float32)
        for row, index in zip(gold, batch, strict=True):
            row[targets[index]] = 1
        words, spelled, wanted = (
            torch.from_numpy(a).to(run.device) for a in (batch, letters, gold)
        )
        replaced = (torch.rand(len(batch), 1, device=run.device) < UNKNOWN_WORD_RATE).float()
        outputs = classifier(spelled, embeddings(words), replaced)
        # The falling rate tells the progress, in a resumed run too. With beta 0 this is plain L1.
        progress = 1 - adam.param_groups[0]["lr"] / schedule.lstm_rate
        beta = corner_width(progress) if schedule.decay else 0.0
        loss = nn.functional.smooth_l1_loss(outputs, wanted, reduction="sum", beta=beta)
        return loss / len(batch)

    others = [each for name, each in classifier.named_parameters() if not name.startswith("lstm")]
    groups: list[dict[str, Any]] = [
        {"params": classifier.lstm.parameters()},
        {"params": others, "lr": schedule.other_rate},
    ]
    adam = torch.optim.Adam(groups, schedule.lstm_rate, fused=True)
    optimizers: list[torch.optim.Optimizer] = [
        adam,
        # At a higher rate, each training word's own vector would learn its answer by heart.
        torch.optim.SparseAdam(embeddings.parameters(), PUBLISHED_RATE),
    ]
    epochs = run.epochs or schedule.epochs
    fit("bilstm", module, optimizers, loss_of, len(batches), 1, epochs, run, schedule.decay)

    example = [forms[index] for index in batches[0]]
    inputs = alphabet.encode(example), *vectors.look_up(example)
    folder.write(GUESSER_FILE, export_onnx(classifier, inputs, varying_axes=(0, 1)))
    # Training words are looked up, so the network never needs their vectors again.
    folder.write_arrays(GUIDE_FILE, vectors.without(forms).to_arrays())
    folder.manifest.guesser = {"letters": alphabet.letters, "sizes": sizes}
    folder.manifest.threshold = 0.5
    folder.save_manifest()


def train(
    data: Dataset,
    dev: Dataset | None,
    path: Path,
    run: Run,
    embedding_text: Sequence[str] = (),
    embeddings: str | None = None,
    subwords: bool = False,
    published_schedule: bool = False,
) -> ModelFolder:
    """The paper fixes its threshold at y > 0, so `dev` has no use."""
    if embeddings:
        vectors = load_vectors(embeddings, subwords)
    elif embedding_text:
        run.say("training word vectors")
        vectors = train_vectors(embedding_text, subwords, run.seed)
    else:
        run.say("no --embedding-text or --embeddings: unseen words will have only their letters")
        vectors = WordVectors([], np.zeros((0, WIDTH)))
    compiled = compile_lexicon(Language(lexemes_of(data), universal))
    folder = start_model(path, "bilstm", compiled)
    schedule = PUBLISHED if published_schedule else BATCHED
    add_guesser(folder, compiled.tagset, data, vectors, run, schedule)
    return folder
