"""Small work without a job."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import spacy

import morph
from morph.schemas.output import NESTED
from morph.text import word_cache

FI = morph.load("fi")
SMALL = morph.load(Path(__file__).parents[1] / "stored/v1/models/treebank")
TEXT = "😀 En tunne häntä. Se oli outo tunne, ettei muuta."
FINNISH = [
    "Lapset leikkivät pihalla koko illan, vaikka vettä satoi.",
    "mä en tiiä mitä se sit oikee meinas tol jutul",
    "RR 120/80, satur 95 %, pot. saanut Furesis 20 mg iv, diureesi niukkaa.",
    "Bruce Springsteen esiintyy Wembley Stadiumilla.",
]
POLISH = [
    "Dzieci bawiły się na podwórku przez cały wieczór, chociaż padał deszcz.",
    "nie wiem czy to sie uda ale mozna sprobowac jeszcze raz",
]
ENGLISH = [
    "The children were playing in the yard all evening.",
    "i have no idea what you are talking about",
]


def test_a_text_gives_sentences_of_chosen_words():
    first, second = FI.annotate(TEXT)
    assert [(word.lemma, word.upos) for word in (first[2], second[3])] == [
        ("tuntea", "VERB"),
        ("tunne", "NOUN"),
    ]
    assert [TEXT[word.start : word.end] for word in second[4:7]] == [",", "ettei", "ettei"]
    assert first[2].analyses == FI.analyze(["tunne"])[0]
    assert 0.4 < first[2].confidence < first[-1].confidence <= 1
    assert first[-1].confidence > 0.99  # not 1, as even a lone reading may be wrong
    assert FI.annotate(" ") == []


def test_sentences_and_tables_agree_even_as_the_cache_empties(monkeypatch):
    monkeypatch.setattr(word_cache, "OBJECTS", 10)
    forgetful, texts = morph.load("fi"), [TEXT, *FINNISH] * 2
    words = [word for text in texts for sentence in forgetful.annotate(text) for word in sentence]
    rows = FI.annotate_texts(texts).to_pylist()
    assert [(w.form, w.start, w.lemma, w.feats, w.confidence, len(w.analyses)) for w in words] == [
        (
            r["form"],
            r["start_char"],
            r["lemma"],
            r["feats"],
            pytest.approx(r["confidence"], abs=2e-4),
            len(r["analyses"]),
        )
        for r in rows
    ]


@pytest.mark.parametrize(
    "column",
    [
        list,
        iter,
        pd.Series,
        pl.Series,
        pa.array,
        lambda texts: pa.chunked_array([texts]),
        lambda texts: pd.Series(texts, dtype="string"),
    ],
)
def test_any_column_gives_one_table(column):
    table = FI.annotate_texts(column([TEXT, None, "Yö"]))
    assert table.schema == NESTED and set(table["document"].to_pylist()) == {"0", "2"}
    words = [word for text in (TEXT, "Yö") for sentence in FI.annotate(text) for word in sentence]
    rows = table.select(["form", "start_char", "end_char", "lemma", "upos", "feats"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [word[:6] for word in words]
    assert table["confidence"].to_pylist() == pytest.approx(
        [word.confidence for word in words], abs=2e-4
    )


def test_mistakes_are_explained():
    assert FI.annotate_texts([]) == NESTED.empty_table()
    for texts in ("a string", [1], pd.DataFrame({"text": ["a"]})):
        with pytest.raises(TypeError):
            FI.annotate_texts(texts)
    with pytest.raises(morph.MorphError, match="text 1, byte 0"):
        FI.annotate_texts(["a", "b" * 5000])


def test_threads_and_pickles_give_the_same():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(FI.annotate, FINNISH * 5)) == list(
            map(pickle.loads(pickle.dumps(FI)).annotate, FINNISH * 5)
        )


def test_no_beam_is_loaded():
    code = "import sys, morph; morph.tokenizer.Tokenizer; morph.load('pl').annotate_texts(['a']); assert 'apache_beam' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def foreign(analyzer, texts):
    rows = analyzer.annotate_texts(texts).to_pylist()
    return [row["foreign"] for row in rows if row["start_char"] == 0]


@pytest.mark.parametrize(
    ("model", "own", "other"), [("fi", FINNISH, POLISH), ("pl", POLISH, FINNISH[:2])]
)
def test_other_languages_are_foreign(model, own, other):
    analyzer = morph.load(model)
    assert not any(foreign(analyzer, own))
    assert all(foreign(analyzer, other + ENGLISH))


def test_new_words_are_not_foreign_to_a_small_model():
    assert not any(foreign(SMALL, FINNISH))


def test_spacy_finds_the_component(tmp_path):
    nlp = spacy.blank("fi")
    nlp.add_pipe("morph")
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        [empty, doc] = pipeline.pipe(["", "En tunne häntä.\n\nSe oli outo tunne."])
        assert [(token.lemma_, token.pos_) for token in doc if token.text == "tunne"] == [
            ("tuntea", "VERB"),
            ("tunne", "NOUN"),
        ]
        assert doc[2].morph.get("Case") == ["Par"] and doc[4].pos_ == "SPACE" and not len(empty)


def test_spacy_gives_a_text_the_same_among_others():
    from morph.spacy_component import MorphComponent  # not above, or the last test proves nothing

    nlp = spacy.blank("fi")
    component = MorphComponent(morph.load("fi"))
    texts = [
        "Se oli outo",
        "",
        "tunne häntä. En tunne",
        " \n",
        "En tunne häntä. Se oli outo tunne.",
    ]

    def sentences(docs):
        return [[token.text for token in each] for each in component._sentences(docs)]

    docs = [*map(nlp, texts), spacy.tokens.Doc(nlp.vocab, ["a", "b"], sent_starts=[True, True])]
    assert sentences(docs) == [each for doc in docs for each in sentences([doc])]
    assert sentences(docs)[-4:] == [
        ["En", "tunne", "häntä", "."],
        ["Se", "oli", "outo", "tunne", "."],
        ["a"],
        ["b"],
    ]
