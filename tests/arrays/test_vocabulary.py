import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from morph.arrays.vocabulary import Vocabulary


def strings(words):
    return pa.array(words, pa.string())


@settings(max_examples=100)
@given(st.lists(st.lists(st.text("aä\0", max_size=20), max_size=30), max_size=4))
def test_ids_are_those_of_a_dict(batches):
    vocabulary, expected = Vocabulary(), {}
    for words in batches:
        ids = vocabulary.intern(strings(["sliced off", *words])[1:])
        assert ids.tolist() == [expected.setdefault(word, len(expected)) for word in words]
        assert vocabulary.take(ids).to_pylist() == words
    assert vocabulary.strings().to_pylist() == list(expected)


def test_ids_survive_growth():
    words = [f"yhteinen-alku-{n}-" + "x" * (n % 90) for n in range(30_000)] + ["y" * 3_000_000]
    vocabulary = Vocabulary()
    assert vocabulary.intern(strings(words * 2)).tolist() == [*range(len(words))] * 2
    assert vocabulary.strings(29_998).to_pylist() == words[29_998:]


def test_the_newest_texts_are_never_stale():
    vocabulary = Vocabulary()
    for words in (["a", "ż"], ["b", "😀"], [f"ä{number}" for number in range(5000)]):
        vocabulary.clear()
        vocabulary.intern_texts(words)
        assert vocabulary.texts_from(1) == words[1:]


def test_a_vocabulary_is_emptied_only_when_full_and_asked():
    vocabulary = Vocabulary(capacity=2)
    vocabulary.intern(strings(["a", "b"]))
    vocabulary.make_room()
    vocabulary.intern(strings(["c"]))
    assert (len(vocabulary), vocabulary.generation) == (3, 0)
    vocabulary.make_room()
    assert (len(vocabulary), vocabulary.generation) == (0, 1)
    vocabulary.intern(strings(["x" * 100]))
    vocabulary.make_room()
    assert vocabulary.generation == 2
