"""The two papers' recipes, on a small invented language."""

import itertools
import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morph
from morph.guessers.papers.pattern_tree import InflectionPattern, PatternTree
from morph.pipelines.cli import main
from morph.training.data import read_data
from morph.training.loop import Run
from morph.training.papers import bilstm
from morph.training.papers.embeddings import train_vectors
from morph.training.papers.flags import STAGES
from morph.training.papers.patterns import PatternTrainer
from morph.training.papers.vector_files import load_vectors

SYLLABLES = ["".join(pair) for pair in itertools.product("bdlmps", "eiou")]
STEMS = ["".join(pair) for pair in itertools.product(SYLLABLES, repeat=2)]
random.Random(0).shuffle(STEMS)
# -y ends a form of both patterns. Only the root's last letter tells which: k, or r.
NOUN = [("", "", "N;NOM"), ("", "y", "N;GEN"), ("", "y", "N;ACC"), ("", "ach", "N;LOC")]
ADJECTIVE = [("", "a", "ADJ;FEM"), ("", "y", "ADJ;MASC"), ("naj", "szy", "ADJ;SPRL")]
ROWS = [
    (prefix + root + suffix, root + pattern[0][1], tag)
    for pattern, last, stems in ((NOUN, "k", STEMS[:40]), (ADJECTIVE, "r", STEMS[40:70]))
    for root in (stem + last for stem in stems)
    for prefix, suffix, tag in pattern
]
NEW = STEMS[70]


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "words.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in ROWS))
    return path


def readings(model, word, **options):
    return {(each.lemma, each.tag) for each in morph.load(model, **options).analyze([word])[0]}


def assert_backends_agree(model):
    words = [f"{NEW}ky", f"naj{NEW}rszy", "x", "ωach"]
    onnx, torch = (morph.load(model, backend=name).analyze(words) for name in ("onnx", "torch"))
    for first, second in zip(onnx, torch, strict=True):
        scores = [{each[:4]: each.score for each in side} for side in (first, second)]
        assert scores[0] == pytest.approx(scores[1], abs=1e-3)


@pytest.fixture(scope="module")
def stages(dictionary, tmp_path_factory):
    trainer = PatternTrainer(read_data([dictionary]), Run(epochs=60, quiet=True))
    folder = tmp_path_factory.mktemp("stages")
    return {stage: trainer.write(folder / stage, stage).path for stage in STAGES}


def test_the_simple_tree_takes_the_pattern_of_most_words(stages):
    assert readings(stages["simple"], f"{NEW}ry") == {(f"{NEW}r", "N;GEN"), (f"{NEW}r", "N;ACC")}


@pytest.mark.parametrize("stage", STAGES[1:])
def test_later_stages_tell_the_patterns_apart(stages, stage):
    assert readings(stages[stage], f"{NEW}ry") == {(f"{NEW}ra", "ADJ;MASC")}
    assert readings(stages[stage], f"{NEW}ky") == {(f"{NEW}k", "N;GEN"), (f"{NEW}k", "N;ACC")}
    assert readings(stages[stage], f"naj{NEW}rszy") == {(f"{NEW}ra", "ADJ;SPRL")}


def test_the_dictionaries_overrule_the_network(tmp_path, dictionary, monkeypatch):
    monkeypatch.setattr("morph.training.papers.patterns.MOST_PATTERNS", 2)
    odd = [(f"{NEW}r{suffix}", f"{NEW}r", tag) for _, suffix, tag in NOUN]
    rows = [*ROWS, *odd, ("psa", "pies", "N;GEN")]
    (tmp_path / "words.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    trainer = PatternTrainer(read_data([tmp_path / "words.tsv"]), Run(epochs=60, quiet=True))
    for stage, right in (("network", False), ("base-forms", True)):
        analyzer = morph.load(trainer.write(tmp_path / stage, stage).path)
        lemmas = [analyses[0].lemma for analyses in analyzer.analyze([f"{NEW}ry", "psa"])]
        assert [lemmas[0] == f"{NEW}r", lemmas[1] == "pies"] == [right, right]


def test_patterns_serve_alike_on_both_backends(stages):
    assert_backends_agree(stages["network"])


AFFIXES = st.tuples(st.sampled_from(["", "a", "ab"]), st.text("ab", max_size=3))


@settings(max_examples=100)
@given(
    st.lists(st.sets(AFFIXES, min_size=1, max_size=4), min_size=1, max_size=3),
    st.lists(st.text("abc", min_size=1, max_size=7), min_size=1, max_size=8),
)
def test_the_tree_offers_exactly_the_supplements_that_leave_a_root(patterns, words):
    tree = PatternTree(
        [InflectionPattern(0, "", 1, [(*pair, [0]) for pair in each]) for each in patterns], None
    )
    for word in words:
        expected = [
            (index, word[len(prefix) : len(word) - len(suffix)])
            for index, each in enumerate(patterns)
            for prefix, suffix in each
            if word.startswith(prefix)
            and word.endswith(suffix)
            and len(prefix + suffix) < len(word)
        ]
        found = [(leaf.pattern, leaf.base_form(word)) for leaf in tree.candidates(word).leaves]
        assert sorted(found) == sorted(expected)


def train(data, output, *flags):
    return main(["train", str(data), "--output", str(output), "--quiet", *map(str, flags)])


@pytest.fixture(scope="module")
def network(dictionary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bilstm")
    (folder / "text.txt").write_text(" ".join([*(row[0] for row in ROWS), f"{NEW}k"] * 5))
    flags = ["--recipe", "bilstm", "--embedding-text", folder / "text.txt"]
    assert train(dictionary, folder / "model", *flags) == 0
    return folder / "model"


def test_bilstm_looks_training_words_up_and_guesses_tag_sets(network):
    form, lemma, tag = ROWS[0]
    assert readings(network, form) == {(lemma, tag)}
    assert readings(network, f"{NEW}ky") == {(f"{NEW}ky", "N;GEN"), (f"{NEW}ky", "N;ACC")}
    assert readings(network, f"{NEW}k") == {(f"{NEW}k", "N;NOM")}


def test_a_lower_threshold_gives_more_tags(network):
    assert readings(network, "sory", threshold=0) >= readings(network, "sory")
    assert len(readings(network, f"{NEW}ky", threshold=0)) > 1
    assert len(readings(network, "x", threshold=0)) > len(readings(network, "x", threshold=1))


def test_bilstm_serves_alike_on_both_backends(network):
    assert_backends_agree(network)


@pytest.mark.parametrize("published", [False, True])
def test_an_interrupted_bilstm_ends_like_an_unbroken_one(dictionary, tmp_path, published):
    class Interrupted(Run):
        def say(self, message):
            if "epoch 2" in message:
                raise KeyboardInterrupt

    data = read_data([dictionary])
    data = data.where(np.arange(len(ROWS)) < 20)
    flags = {"published_schedule": published}
    with pytest.raises(KeyboardInterrupt):
        bilstm.train(data, None, tmp_path / "a", Interrupted(0, tmp_path / "saved", 4), **flags)
    resumed = bilstm.train(data, None, tmp_path / "a", Run(0, tmp_path / "saved", 4), **flags)
    unbroken = bilstm.train(data, None, tmp_path / "b", Run(0, None, 4), **flags)
    assert resumed.fingerprint() == unbroken.fingerprint()


def test_subword_vectors_equal_gensim_s(dictionary, tmp_path):
    # gensim 4.4 trained this model on three words, and gave these vectors.
    model = Path(__file__).with_name("fasttext") / "vectors.bin"
    expected = json.loads(model.with_suffix(".json").read_bytes())
    vectors, missing = load_vectors(str(model), subwords=True).look_up(list(expected))
    assert vectors == pytest.approx(np.array([*expected.values()]), abs=1e-3)
    assert not missing.any()
    flags = ["--recipe", "bilstm", "--subwords", "--embeddings", model]
    assert train(dictionary, tmp_path / "model", *flags, "--epochs", 1) == 0
    assert morph.load(tmp_path / "model").analyze(["żabą"])[0][0].origin == "guess"


@pytest.mark.parametrize("subwords", [False, True])
def test_words_of_like_contexts_get_like_vectors(tmp_path, subwords):
    choose = random.Random(0).choices
    topics = [[f"{topic}{n:03}x" for n in range(150)] for topic in ("kissa", "laiva")]
    lines = (" ".join(choose(topics[n % 2], k=50)) for n in range(600))
    (tmp_path / "text.txt").write_text("\n".join(lines))
    trained = train_vectors([str(tmp_path / "text.txt")], subwords, seed=0)
    vectors, missing = trained.look_up([topics[0][0], topics[0][1], topics[1][0], "kissa999x"])
    assert missing.ravel().tolist() == [0, 0, 0, not subwords]
    distances = np.linalg.norm(vectors - vectors[0], axis=1)
    assert distances[1] < distances[2] / 2


def test_vectors_from_a_binary_file(tmp_path):
    rows = ("yö ".encode(), np.float32([1, 0.5]), b"\nkot ", np.float32([-1, 2]), b"\n")
    content = b"".join((b"2 2\n", *rows))
    (tmp_path / "vectors.bin").write_bytes(content)
    vectors, _ = load_vectors(str(tmp_path / "vectors.bin"), False).look_up(["kot", "yö"])
    assert vectors.tolist() == [[-1, 2], [1, 0.5]]
    (tmp_path / "vectors.bin").write_bytes(content[:-3])
    with pytest.raises(morph.MorphError, match="cannot be read"):
        load_vectors(str(tmp_path / "vectors.bin"), False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_vectors_from_a_text_file(tmp_path, encoding):
    (tmp_path / "vectors.txt").write_text("2 2\nyö 1 0.5\nkot -1 2\n", encoding, newline="\r\n")
    vectors, missing = load_vectors(str(tmp_path / "vectors.txt"), False).look_up(["yö", "pies"])
    assert (vectors.tolist(), missing.tolist()) == ([[1, 0.5], [0, 0]], [[0], [1]])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--recipe", "patterns"], "has tags only"),
        (["--stage", "simple"], "--stage needs --recipe patterns"),
        (["--recipe", "bilstm", "--subwords"], "--subwords needs"),
        (["--recipe", "bilstm", "--embeddings", "a.tsv"], "a.tsv: cannot be read as vectors"),
        (["--recipe", "bilstm", "--embedding-text", "a.tsv"], "no word occurs 5 times"),
        (["--recipe", "bilstm", "--embedding-text", "none.txt"], "none.txt"),
    ],
)
def test_mistakes_are_explained(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.tsv").write_text("talo\t_\tN\n")
    assert train("a.tsv", "model", *flags) == 1
    assert message in capsys.readouterr().err
