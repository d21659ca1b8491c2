import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import morph
from morph.arrays.ragged import offsets_of
from morph.context.features import tag_keys
from morph.context.model import LONGEST_PIECE, token_grids
from morph.errors import MorphError
from morph.lexicon.language import GoldWord
from morph.model_folder.files import CONTEXT_FILE, EMBEDDINGS_FILE
from morph.pipelines.cli import main
from morph.training.context import store, train_context
from morph.training.context.corpus import Corpus
from morph.training.context.scores import context_scores, label_accuracy
from morph.training.context.student import fit_student
from morph.training.loop import Run
from morph.training.treebank import read_treebank

# An invented language, in which every stem is both a noun and a verb.
STEMS = [first + second for first in ("ka", "lo", "mi", "tu") for second in ("ran", "sel", "pok")]
AMBIGUOUS = """Kuusi palaa on tuli ei voi kun alusta sitä . , Nokian 12 blorpin että mieli
Mam to dla nowej pary jak je może być lata tym ma nie"""


def phrase(chance):
    stem = chance.choice(STEMS)
    return chance.choice(
        [
            [("da", "da", "DET", "_"), (f"{stem}a", stem, "NOUN", "Number=Sing")],
            [("ni", "ni", "PRON", "_"), (f"{stem}a", f"{stem}i", "VERB", "Tense=Pres")],
            [
                ("ne", "ne", "PART", "_"),
                (f"{stem}a", f"{stem}i", "VERB", "Polarity=Neg|Tense=Pres"),
            ],
        ]
    )


def write_treebank(path, count, seed=0):
    chance = random.Random(seed)
    with path.open("w") as file:
        for _ in range(count):
            words = [word for _ in range(chance.randint(1, 6)) for word in phrase(chance)]
            for number, (form, lemma, upos, feats) in enumerate(words, 1):
                print(number, form, lemma, upos, "_", feats, *"____", sep="\t", file=file)
            print(file=file)
    return path


def trained(folder, count):
    data = write_treebank(folder / "train.conllu", count)
    assert main(["train", str(data), "--output", str(folder / "model"), "--quiet"]) == 0
    return folder / "model"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("context"), 200)


@pytest.fixture
def copied(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    return read_treebank(write_treebank(tmp_path_factory.mktemp("gold") / "a.conllu", 60, seed=1))


def forms(sentences):
    return [[word.form for word in sentence] for sentence in sentences]


def test_training_learns_what_only_context_tells(model, gold):
    analyzer = morph.load(model)
    words = [form for sentence in forms(gold) for form in sentence]
    firsts = [analyses[0] for analyses in analyzer.analyze(words)]
    assert label_accuracy(gold, firsts)["upos"] < 90
    assert context_scores(analyzer, gold) == {"feats": 100, "lemma": 100, "upos": 100}


@pytest.mark.parametrize("label", ["lemma", "upos"])
def test_one_column_is_enough_to_learn_from(copied, gold, label):
    sentences = read_treebank(write_treebank(copied.parent / "a.conllu", 200))
    partial = [[GoldWord(w.form, **{label: getattr(w, label)}) for w in s] for s in sentences]
    scores = train_context(morph.load(copied), partial, gold, Run(quiet=True))
    assert (scores["lemma"], scores["upos"]) == (100, 100)


@pytest.mark.parametrize("count", [1, 3])
def test_a_tiny_treebank_gives_a_working_model(tmp_path, count):
    analyzer = morph.load(trained(tmp_path, count))
    (tagged,) = analyzer.tag([["da", "karana", "zzz"]])
    sets = analyzer.analyze(["da", "karana", "zzz"])
    assert all(chosen in each for chosen, each in zip(tagged, sets, strict=True))


def test_training_is_seeded(copied, gold):
    stored = []
    for seed in (1, 1, 2):
        train_context(morph.load(copied), gold, run=Run(seed, epochs=2, quiet=True))
        stored.append([(copied / name).read_bytes() for name in (CONTEXT_FILE, EMBEDDINGS_FILE)])
    assert stored[0] == stored[1] != stored[2]


def test_training_needs_sentences(copied):
    with pytest.raises(MorphError, match="needs sentences"):
        train_context(morph.load(copied), [[]])


@pytest.mark.parametrize(("in_8_bits", "slack"), [(False, 0.1), (True, 0.3)])
def test_serving_chooses_as_torch_does(copied, gold, monkeypatch, in_8_bits, slack):
    # Random labels leave close calls, which a slip in either set of sums would change.
    chance = random.Random(0)
    noisy = [[GoldWord(w.form, upos=chance.choice(["NOUN", "VERB"])) for w in s] for s in gold]
    analyzer, run = morph.load(copied), Run(quiet=True)
    corpus = Corpus([(analyzer, noisy)])
    student = fit_student(corpus, run)
    if not in_8_bits:
        monkeypatch.setattr("morph.training.context.quantized", lambda model, _: model)
    store(student, corpus, [analyzer.folder])
    served = [each for sentence in morph.load(copied).tag(forms(gold)) for each in sentence]
    sets = analyzer.analyze([form for sentence in forms(gold) for form in sentence])
    losses, moved = [], 0
    for grid in token_grids(corpus.sentence_offsets, 100):
        batch = corpus.minibatch([grid])
        with torch.no_grad():
            scores = student(batch._replace(taught=torch.arange(len(batch.row_tags)))).chances
        starts = batch.row_starts[1:].tolist()
        for token, own in zip(grid.ravel(), scores.tensor_split(starts), strict=True):
            place = sets[token].index(served[token])
            losses.append(float(own.max() - own[place]))
            moved += place > 0
    assert moved > 10
    assert max(losses) < slack  # what rounding to bytes may cost


def test_confidence_allows_for_a_set_without_the_right_reading(copied, gold):
    # The model knows ne only as a particle, so it has just one reading, and a wrong one.
    changed = [[w._replace(upos="ADV") if w.form == "ne" else w for w in s] for s in gold]
    train_context(morph.load(copied), changed * 5, run=Run(quiet=True))
    [words] = morph.load(copied).annotate("da karana ne karana")
    assert [len(words[at].analyses) for at in (0, 2)] == [1, 1]
    assert words[0].confidence > 0.9 and words[2].confidence < 0.1


@pytest.mark.parametrize("seed", range(20))
def test_grids_hold_each_token_once_and_never_join_sentences(seed):
    chance = random.Random(seed)
    sizes = [0, 1, 2, 7, LONGEST_PIECE, LONGEST_PIECE + 1, 900]
    lengths = chance.choices(sizes, k=chance.randint(1, 30))
    owners = np.repeat(np.arange(len(lengths)), lengths)
    size = chance.choice([1, 50, 1024])
    grids = list(token_grids(offsets_of(lengths), size))
    assert sorted(token for grid in grids for token in grid.ravel()) == list(range(sum(lengths)))
    for grid in grids:
        assert grid.size < size + LONGEST_PIECE + 1
        assert (np.diff(grid, axis=0) == 1).all()
        assert (owners[grid] == owners[grid[0]]).all()


def shuffled_words(seed):
    chance = random.Random(seed)
    words = AMBIGUOUS.split()
    return [chance.choices(words, k=chance.choice([0, 1, 2, 5, 9, 300])) for _ in range(80)]


@pytest.mark.parametrize("name", ["fi", "pl"])
def test_a_choice_does_not_depend_on_the_other_sentences(name):
    sentences, analyzer = shuffled_words(0), morph.load(name)
    together = analyzer.tag(sentences)
    assert list(map(len, together)) == list(map(len, sentences))
    assert morph.load(name).tag(sentences[::-1]) == together[::-1]
    alone = morph.load(name)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda words: alone.tag([words])[0], sentences)) == together


@pytest.mark.parametrize(
    ("name", "text", "at", "lemma", "upos"),
    [
        ("fi", "En tunne häntä .", 1, "tuntea", "VERB"),
        ("fi", "Se oli outo tunne .", 3, "tunne", "NOUN"),
        ("fi", "Hän tuli eilen kotiin .", 1, "tulla", "VERB"),
        ("fi", "Takassa paloi suuri tuli .", 3, "tuli", "NOUN"),
        ("pl", "Nie mamy czasu .", 1, "mieć", "VERB"),
        ("pl", "Idę do mojej mamy .", 3, "mama", "NOUN"),
    ],
)
def test_bundled_models_use_context(name, text, at, lemma, upos):
    assert morph.load(name).tag([text.split()])[0][at][:2] == (lemma, upos)


def test_no_words_and_odd_words(model):
    analyzer = morph.load(model)
    assert analyzer.tag([]) == []
    assert analyzer.tag([[], []]) == [[], []]
    words = ["", " ", "\u00ad", "😀", "İ", "a" * 5000]
    sets = analyzer.analyze(words)
    assert all(one in each for one, each in zip(analyzer.tag([words])[0], sets, strict=True))


def test_invisible_characters_change_nothing(model, gold):
    hyphenated = [[f"{form[0]}\u00ad{form[1:]}" for form in words] for words in forms(gold)]
    analyzer = morph.load(model)
    assert analyzer.tag(hyphenated) == analyzer.tag(forms(gold))


@pytest.mark.parametrize("limits", [{"max_analyses": 1}, {"threshold": 0.3}, {"guess": False}])
def test_the_choice_is_among_the_analyses_that_are_kept(model, gold, limits):
    analyzer = morph.load(model, **limits)
    sentences = [*forms(gold), ["da", "zubala"]]
    for words, tagged in zip(sentences, analyzer.tag(sentences), strict=True):
        assert all(one in each for one, each in zip(tagged, analyzer.analyze(words), strict=True))


def test_context_chooses_among_a_users_entries_and_no_others(model, tmp_path):
    entries = tmp_path / "entries.tsv"
    entries.write_text(
        "karana\tKarana\tPROPN\tCase=Abe\n"
        "zuba\tzub\tNOUN\tGender=Fem|Number=Sing\n"
        "zuba\tzubi\tVERB\tMood=Ind|Tense=Pres\n"
    )
    sentences = [["ni", "karana"], ["da", "zuba"], ["ni", "zuba"]]
    tagged = morph.load(model, lexicon=entries).tag(sentences)
    assert [each[1].lemma for each in tagged] == ["Karana", "zub", "zubi"]


def test_a_model_without_a_network_says_how_to_get_one(copied):
    (copied / CONTEXT_FILE).unlink()
    with pytest.raises(MorphError, match="morph train"):
        morph.load(copied).tag([["da"]])


def test_tags_share_the_keys_of_the_features_that_they_share():
    def keys(*tag):
        return set(tag_keys(*tag).ravel().tolist())

    noun = keys("n", "NOUN", "Case=Gen|Number=Sing")
    assert len(noun & keys("m", "NOUN", "Case=Gen")) > len(noun & keys("a", "ADJ", "Case=Gen")) > 0
    assert not noun & keys("v", "VERB", "Tense=Past")
