from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morph.analysis import Analysis
from morph.lexicon.language import GoldWord, Reading
from morph.lexicon.universal import universal
from morph.metrics.measures import Comparison, Gold, Predicted, measures
from morph.training.data.dataset import Dataset


def analysis(lemma, tag, score=1.0):
    return Analysis(lemma, *universal(tag), tag, score, "lexicon", ())


def dictionary(*readings):
    return Gold.of_dataset(Dataset.of_readings(Reading(*reading) for reading in readings))


def compared(gold, answers):
    return Comparison(gold, Predicted.of_lists([answers.get(form, []) for form in gold.forms]))


def test_sets_are_weighted_by_tokens_and_silence_costs_recall():
    gold = dictionary(
        ("a", None, "N", 3), ("b", None, "N", 1), ("a", None, "V", 3), ("c", None, "N")
    )
    answers = {"a": [analysis("x", "N"), analysis("y", "N")], "b": [analysis("b", "N")]}
    result = measures(compared(gold, answers).counts())
    assert result["words"] == 5
    assert result["tags"] == {"accuracy": 20, "precision": 100, "recall": 50, "f": 66.6667}
    assert result["both"] == result["tags"]
    assert result["lemma_in_set"] is None


def test_dictionary_lemmas_must_match_exactly():
    gold = dictionary(("Kota", "Kot", "N"))
    result = measures(compared(gold, {"Kota": [analysis("kot", "N")]}).counts())
    assert (result["tags"]["f"], result["lemmas"]["f"], result["both"]["f"]) == (100, 0, 0)


@pytest.mark.parametrize(
    ("lemma", "tag", "lemma_right", "reading_right"),
    [
        ("eu-maa", "NOUN|Case=Ine|Number=Sing", True, True),
        ("EUmaa", "NOUN|Case=Ine|Clitic=Kin|Gender=Fem|Number=Sing", True, True),
        ("EU-maa", "NOUN|Case=Ine", True, False),
        ("EU-maa", "PROPN|Case=Ine|Number=Sing", True, False),
        ("maa", "NOUN|Case=Ine|Number=Sing", False, False),
    ],
)
def test_treebank_readings_agree_on_core_features(lemma, tag, lemma_right, reading_right):
    word = GoldWord("EU-maassa", "EU#maa", "NOUN", "Case=Ine|Number=Sing|Style=Coll")
    gold = Gold.of_words([word, GoldWord(".", ".", "PUNCT", "_"), word])
    result = measures(compared(gold, {word.form: [analysis(lemma, tag)]}).counts())
    assert result["words"] == 2
    assert result["lemma_in_set"] == 100 * lemma_right
    assert result["reading_in_set"] == 100 * reading_right


def test_an_unknown_word_is_its_own_lemma_but_has_no_reading():
    result = measures(compared(Gold.of_words([GoldWord("Zed", "zed", "X", "_")]), {}).counts())
    assert (result["first_lemma"], result["reading_in_set"]) == (100, 0)


def test_sweep_keeps_the_best_and_calibration_bins_by_score():
    gold = dictionary(("a", "a", "N"), ("a", "a", "V"))
    rows = [analysis("a", "N", 0.45), analysis("a", "V", 0.41), analysis("a", "A", 0.05)]
    comparison = compared(gold, {"a": rows})
    swept = [measures(counts)["both"]["f"] for counts in comparison.sweep([0, 0.3, 0.9])]
    assert swept == [80, 100, 66.6667]
    bands = comparison.calibration()
    assert bands[4] == Counter(analyses=2, right=2, score=860_000)
    assert (bands[0]["analyses"], bands[0]["right"]) == (1, 0)


def test_no_items():
    assert measures(compared(Gold.of_words([]), {}).counts())["words"] == 0
    assert measures(compared(dictionary(), {}).counts())["tags"]["f"] is None


PAIRS = st.tuples(st.sampled_from("xyz"), st.sampled_from("NVA"))
ITEMS = st.tuples(st.sets(PAIRS, min_size=1), st.lists(PAIRS), st.integers(1, 9))


@settings(max_examples=60)
@given(st.lists(ITEMS, min_size=1, max_size=6), st.integers(1, 4))
def test_counts_equal_plain_set_arithmetic_however_the_gold_is_cut(items, size):
    gold = dictionary(
        *((str(i), *pair, count) for i, (pairs, _, count) in enumerate(items) for pair in pairs)
    )
    answers = {str(i): [analysis(*pair) for pair in item[1]] for i, item in enumerate(items)}
    counts = sum((compared(chunk, answers).counts() for chunk in gold.chunks(size)), Counter())
    expected = np.sum(
        [
            count * np.array([len(want & set(got)), len(set(got)), len(want), want == set(got)])
            for want, got, count in items
        ],
        axis=0,
    )
    assert [counts[f"both_{name}"] for name in ("right", "given", "gold", "exact")] == [*expected]
