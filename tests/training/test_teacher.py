import random
import shutil

import numpy as np
import pytest
import tokenizers
import torch
import transformers

import morph
from morph.lexicon.language import GoldWord
from morph.model_folder.files import CARD_FILE, CONTEXT_FILE, EMBEDDINGS_FILE
from morph.pipelines.cli import main
from morph.training import loop
from morph.training.context import teacher as teacher_module
from morph.training.context import train_context
from morph.training.context.budget import BUDGETS
from morph.training.context.scores import context_scores
from morph.training.context.teacher import Teaching
from morph.training.context.text import recased, sampled, text_sentences, with_rare_readings
from morph.training.context.transformer import Reader
from morph.training.lines import Block, read_blocks
from morph.training.loop import Run
from morph.training.treebank import read_treebank
from tests.context.test_context import forms, write_treebank


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A treebank, some text, and a tiny untrained BERT that spells words letter by letter."""
    folder = tmp_path_factory.mktemp("teacher")
    write_treebank(folder / "train.conllu", 120)
    text = forms(read_treebank(write_treebank(folder / "text.conllu", 200, seed=2)))
    (folder / "text.txt").write_text("".join(" ".join(words) + "\n\n" for words in text))
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{each}" for each in letters)]
    speller = tokenizers.BertWordPieceTokenizer({piece: n for n, piece in enumerate(pieces)})
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=speller, unk_token="[UNK]", cls_token="[CLS]", sep_token="[SEP]"
    ).save_pretrained(folder / "tiny")
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=64,  # shorter than some sentences
    )
    transformers.BertModel(config).save_pretrained(folder / "tiny")
    return folder


@pytest.fixture(autouse=True)
def small_head(monkeypatch):
    monkeypatch.setattr(teacher_module, "WIDTH", 32)
    monkeypatch.setattr(teacher_module, "HEAD_RATE", 1e-2)  # as it has but a hundred steps


def train(folder, output, *options):
    return main(["train", str(folder / "train.conllu"), "--output", str(output), *options])


def taught(folder):
    return "--teacher", str(folder / "tiny"), "--text", str(folder / "text.txt"), "--quiet"


def test_a_taught_model_chooses_in_context_and_credits_its_teacher(folder, tmp_path):
    assert train(folder, tmp_path / "model", *taught(folder)) == 0
    gold = read_treebank(write_treebank(tmp_path / "gold.conllu", 60, seed=1))
    assert min(context_scores(morph.load(tmp_path / "model"), gold).values()) > 99
    card = (tmp_path / "model" / CARD_FILE).read_text()
    assert "labelled by 'tiny'" in card and "'text.txt'" in card and str(folder) not in card


def test_a_run_that_is_stopped_again_and_again_ends_as_an_unbroken_one(
    folder, tmp_path, monkeypatch
):
    assert train(folder, tmp_path / "whole", "--epochs", "1", "--quiet") == 0
    shutil.copytree(tmp_path / "whole", tmp_path / "broken")
    sentences = read_treebank(folder / "train.conllu")
    teaching = Teaching(str(folder / "tiny"), read_blocks(str(folder / "text.txt")))
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    monkeypatch.setitem(BUDGETS, "cpu", BUDGETS["cpu"]._replace(checkpoint_tokens=500))

    def stored(name, checkpoints):
        run = Run(checkpoints=checkpoints, epochs=1, quiet=True, device="cpu")
        train_context(morph.load(tmp_path / name), sentences, run=run, teaching=teaching)
        return [(tmp_path / name / file).read_bytes() for file in (CONTEXT_FILE, EMBEDDINGS_FILE)]

    expected, minibatch = stored("whole", None), teacher_module.Corpus.minibatch
    # In the teacher's first epoch, and then among the labels.
    for allowed in (3, 25):
        steps = iter(range(allowed))

        def stopping(*args, steps=steps):
            if next(steps, None) is None:
                raise KeyboardInterrupt
            return minibatch(*args)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(teacher_module.Corpus, "minibatch", stopping)
            stored("broken", tmp_path / "checkpoints")
    assert list((tmp_path / "checkpoints").glob("cpu/labels-*.pt"))
    assert stored("broken", tmp_path / "checkpoints") == expected


def test_a_shortened_transformer_trains_only_its_upper_layers(folder):
    reader = Reader(str(folder / "tiny"), ["kissa"], BUDGETS["cpu"]._replace(layers=2))
    layers = reader.transformer.encoder.layer
    assert len(layers) == 2
    assert {each for each in reader.parameters() if each.requires_grad} == {*layers[1].parameters()}


def test_reading_sentences_in_groups_changes_no_state(folder):
    words = ["a", "kissa", "on", "koirallammekin", "se"]
    grid = np.random.default_rng(0).integers(len(words), size=(4, 9))
    whole, grouped = (
        Reader(str(folder / "tiny"), words, BUDGETS["cpu"]._replace(reader_pieces=pieces))
        for pieces in (1000, 30)
    )
    torch.testing.assert_close(grouped(grid), whole(grid), atol=0.05, rtol=0)
    alone = whole(grid[:, 2:3])
    torch.testing.assert_close(grouped(grid).view(4, 9, -1)[:, 2], alone, atol=0.05, rtol=0)


def test_a_treebank_past_the_budget_teaches_the_head_first(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(BUDGETS, "cpu", BUDGETS["cpu"]._replace(teacher_tokens=400))
    assert train(folder, tmp_path / "model", "--epochs", "1", "--quiet") == 0
    teaching = Teaching(str(folder / "tiny"), read_blocks(str(folder / "text.txt")))
    sentences = read_treebank(folder / "train.conllu")
    train_context(morph.load(tmp_path / "model"), sentences, None, Run(device="cpu"), teaching)
    said = capsys.readouterr().err
    assert said.index("teacher's head: epoch 1 of 1") < said.index("teacher: epoch 1 of 1")


def test_a_sample_fills_its_budget_from_all_over_the_text():
    sentences = [[GoldWord(str(number))] * 3 for number in range(1000)]
    numbers = [int(each[0].form) for each in sampled(sentences, 100, 0)]
    assert len(set(numbers)) == 33 and min(numbers) < 200 < 800 < max(numbers)
    assert len(sampled(sentences, 3000, 0)) == 1000


def test_faults_are_named_before_any_training(folder, tmp_path, capsys):
    (tmp_path / "blank.txt").write_text(" \n\n")
    (tmp_path / "empty").mkdir()
    teacher, text = taught(folder)[1], taught(folder)[3]
    for options, cause in [
        (["--teacher", teacher], "go together"),
        (["--text", text], "go together"),
        (["--teacher", teacher, "--text", text, "--recipe", "patterns"], "default recipe"),
        (["--teacher", teacher, "--text", str(tmp_path / "blank.txt")], "no words"),
        (["--teacher", str(tmp_path / "empty"), "--text", text], "cannot be loaded"),
    ]:
        assert train(folder, tmp_path / "model", *options) != 0
        assert cause in capsys.readouterr().err
    (tmp_path / "words.tsv").write_text("kissa\tkissa\tN\nkissan\tkissa\tN+Gen\n")
    words = ["train", str(tmp_path / "words.tsv"), "--output", str(tmp_path / "model")]
    assert main([*words, *taught(folder)]) != 0
    assert "needs a CoNLL-U treebank" in capsys.readouterr().err
    assert not list(tmp_path.glob("model*"))


def test_text_is_read_without_repeats_or_overlong_runs():
    text = f"Kissa istuu. Kissa istuu. Koira {'x' * 100_000} juoksee."
    sentences = text_sentences(morph.load("fi"), [Block("a.txt", 1, text)])
    assert forms(sentences) == [["Kissa", "istuu", "."], ["Koira", "juoksee", "."]]


def test_a_rare_reading_takes_the_place_of_a_word_with_its_tag():
    texts = ["Hän tuli kotiin", "Istuimme tulella", "Se on suuri pöytä"] * 10
    sentences = [[GoldWord(form) for form in text.split()] for text in texts]
    made = list(with_rare_readings(morph.load("fi"), sentences, 1, random.Random(0)))
    last = [each[-1][:3] for each in made if forms([each]) == [["Se", "on", "suuri", "tuli"]]]
    assert set(last) == {("tuli", "tuli", "NOUN")}


def test_recased_copies_keep_their_labels_and_at_least_one_word():
    sentences = [[GoldWord("Oulu", "Oulu", "PROPN"), GoldWord(".")], [GoldWord("!")]] * 500
    copies = {tuple(each) for each in recased(sentences, random.Random(0))}
    assert (GoldWord("oulu", "Oulu", "PROPN"),) in copies
    assert {tuple(words) for words in forms(copies)} == {
        ("oulu",),
        ("oulu", "."),
        ("OULU",),
        ("OULU", "."),
        ("!",),
    }
