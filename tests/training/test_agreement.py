import pytest

from morph.analysis import Analysis
from morph.lexicon.language import GoldWord
from morph.training.calibration import is_right
from morph.training.data.agreement import Judge

PREPOSITIONS = [("na", "ADP", "AdpType=Prep", f"prep:{case}") for case in ("acc", "loc")]


@pytest.mark.parametrize(
    ("tag", "best"),
    [("prep:loc", [False, True]), ("prep:acc:nwok", [True, False]), (None, [True, True])],
)
def test_the_tag_parts_readings_with_the_same_universal_labels(tag, best):
    gold = GoldWord("na", "na", "ADP", "AdpType=Prep", tag)
    assert Judge([gold]).best(gold, PREPOSITIONS) == best


def test_a_missing_feature_tells_only_if_the_treebank_uses_it():
    plain = GoldWord("talon", "talo", "NOUN", "Case=Gen")
    readings = [("talo", "NOUN", feats, "") for feats in ("Case=Gen", "Case=Gen|Style=Coll")]
    assert Judge([plain]).best(plain, readings) == [True, True]
    spoken = plain._replace(feats="Case=Ine|Style=Coll")
    assert Judge([plain, spoken]).best(plain, readings) == [True, False]


def test_a_lemma_is_right_however_the_treebank_marks_its_parts():
    analysis = Analysis("EU-maa", "NOUN", "Case=Nom", "", 1.0, "compound", ())
    assert is_right(GoldWord("EU-maa", "EUmaa", "NOUN", "Case=Nom"), analysis)
    assert not is_right(GoldWord("EU-maa", "EUmaa", "NOUN", "Case=Gen"), analysis)
