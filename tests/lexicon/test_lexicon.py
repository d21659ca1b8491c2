"""Patterns, the compiled lexicon and its files, on random paradigms."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import morph
from morph.lexicon.compiler import compile_lexicon
from morph.lexicon.language import Language
from morph.lexicon.patterns import PatternInducer
from morph.lexicon.universal import universal
from morph.model_folder.table_file import pack_tables, unpack_tables
from morph.training.assembly import start_model
from morph.training.guesser.classes import rule_of

seeded = settings(max_examples=60)
word = st.text("abnä", min_size=1, max_size=6)
readings = st.sets(st.tuples(word, st.sampled_from(["N", "V", "A"])), min_size=1, max_size=6)
dictionaries = st.dictionaries(word, readings, min_size=1, max_size=8)


@seeded
@given(dictionaries)
def test_a_lexicon_analyses_and_generates_exactly_its_dictionary(tmp_path_factory, dictionary):
    induce, path = PatternInducer(["na"]), tmp_path_factory.mktemp("model")
    lexemes = [lexeme for lemma, each in dictionary.items() for lexeme in induce(lemma, each)]
    start_model(path, "default", compile_lexicon(Language(lexemes, universal)))
    analyzer = morph.load(path)
    rows = {(form, lemma, tag) for lemma, each in dictionary.items() for form, tag in each}
    forms = sorted({form + end for form, _, _ in rows for end in ("", "a")})
    assert rows == {
        (form, each.lemma, each.tag)
        for form, found in zip(forms, analyzer.analyze(forms), strict=True)
        for each in found
        if each.origin != "unknown"
    }
    assert rows == {
        (f.form, lemma, f.tag) for lemma in dictionary for f in analyzer.generate(lemma)
    }


@settings(seeded, max_examples=500)
@given(*[st.text("abn1", min_size=1, max_size=7)] * 2)
def test_a_rule_gives_its_lemma_and_spares_stem_and_digits(form, lemma):
    if rule := rule_of(form, lemma, ("na",)):
        prefix, strip, append, *_ = rule
        stem = form[len(prefix) : len(form) - strip]
        assert stem and stem + append == lemma
        assert lemma.count("1") == stem.count("1") == form.count("1")


@seeded
@given(arrays(st.sampled_from([np.int32, np.uint16]), array_shapes(max_dims=2, min_side=0)))
def test_tables_are_stored_exactly(array):
    tables = {"any": array, "rising": np.sort(array, axis=0)}
    unpacked = unpack_tables(pack_tables(tables))
    for name, table in tables.items():
        np.testing.assert_array_equal(unpacked[name], table, strict=True)
