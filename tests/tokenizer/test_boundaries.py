"""The bundled models' sentence networks, which need their analysers."""

import json
import random
import shutil
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morph
from morph.arrays.vocabulary import Vocabulary
from morph.errors import MorphError
from morph.text.word_cache import WordCache
from morph.tokenizer import Tokenizer
from morph.tokenizer.boundaries import FILE_NAME
from morph.tokenizer.knowledge import AnalyzedWords
from morph.tokenizer.sentences import MAX_SENTENCE_TOKENS

analyzer = cache(morph.load)


def tokenizer(language, folder=None, capacity=600_000):
    vocabulary, model = Vocabulary(capacity), analyzer(language)
    return Tokenizer(folder or model.folder.path, vocabulary, AnalyzedWords(model, vocabulary))


usual = cache(tokenizer)


def sentences(splitter, text):
    return [text[words[0].start : words[-1].end] for words in splitter.split(text)]


def forms(splitter, text):
    return [word.form for words in splitter.split(text) for word in words]


MARKED = [
    ("pl", "W 2004 r. Polska weszła do Unii. ¶Zmieniło się wiele."),
    ("pl", "Dom zbudowano w 1932 r. ¶Potem stał pusty."),
    ("pl", "W sobotę zaczyna się 12. Przegląd Teatrów."),
    ("pl", "Obraz pochodzi ze zbior. Jana Nowaka."),
    ("pl", "Pociąg odjechał bez nas.¶Następny był rano."),
    ("pl", "Rzeka ma sto kilometrów.[2] ¶Wpada do morza."),
    ("pl", "kupiłem nowy rower. ¶jeździ się świetnie."),
    ("pl", "1. Umyj jabłka. ¶2. Usuń pestki."),
    ("fi", "Lauantaina alkavat 12. Kuopion markkinat."),
    ("fi", "Kokousta johti hallintopääll. Liisa Koski."),
    ("fi", "Juna lähti ilman meitä.¶Seuraava tuli aamulla."),
    ("fi", "Joki on sata kilometriä pitkä.[2] ¶Se laskee mereen."),
    ("fi", "ostin uuden pyörän. ¶se kulkee hyvin."),
    ("fi", "Kunta rakentaa uuden koulun ¶Valtuusto päätti asiasta maanantaina."),
    ("fi", "Tapasin eilen Liisan ja Matin Turussa."),
]


@pytest.mark.parametrize(("language", "marked"), MARKED)
def test_sentences_end_where_a_reader_would_end_them(language, marked):
    expected = [each.strip() for each in marked.split("¶")]
    assert sentences(usual(language), marked.replace("¶", "")) == expected


def test_a_period_that_ends_no_sentence_stays_with_its_word():
    text = "Kokousta johti hallintopääll. Liisa Koski. Se alkoi 3.–5. päivänä."
    assert [form for form in forms(usual("fi"), text) if "." in form] == [
        "hallintopääll.", ".", "3.–5.", "."
    ]  # fmt: skip


@pytest.mark.parametrize("newline", ["\n", "\r\n", " \n  "])
@pytest.mark.parametrize("hyphen", ["-", "\u2010", "\xad"])
def test_a_word_broken_at_a_lines_end_is_one(hyphen, newline):
    for language, words in ("fi", ["Olin", "kau~passa"]), ("pl", ["Mam", "samo~chód"]):
        words = [word.replace("~", hyphen + newline) for word in words]
        assert forms(usual(language), " ".join(words)) == words
    assert forms(usual("fi"), f"keski-{newline}ja itäosa") == ["keski-", "ja", "itäosa"]


def test_a_users_entries_stay_whole(tmp_path):
    entries = "k.p.c.", "kpa.", "F#", "Wham!", "biało-szary"
    (tmp_path / "own.tsv").write_text("".join(f"{each}\t{each}\tNOUN\n" for each in entries))
    own = morph.load("pl", lexicon=tmp_path / "own.tsv")
    cache = WordCache(own)
    for splitter in (
        Tokenizer.for_analyzer(own),
        Tokenizer(own.folder.path, cache.vocabulary, cache),
    ):
        found = forms(splitter, "K.p.c. i kpa. oraz (F#), Wham! i biało-szary kot")
        assert found == [
            "K.p.c.",
            "i",
            "kpa.",
            "oraz",
            "(",
            "F#",
            ")",
            ",",
            "Wham!",
            "i",
            "biało-szary",
            "kot",
        ]


def test_listed_abbreviations_overrule_the_network(tmp_path):
    shutil.copy(analyzer("pl").folder.path / FILE_NAME, tmp_path)
    text = "Wróciłem do domu. Wszyscy spali."
    assert len(sentences(tokenizer("pl", tmp_path), text)) == 2
    (tmp_path / "tokenizer.json").write_text(json.dumps({"version": 2, "abbreviations": ["domu"]}))
    assert sentences(tokenizer("pl", tmp_path), text) == [text]


@pytest.mark.parametrize("spoil", [lambda data: data[:-9], lambda data: b"", bytes.swapcase])
def test_a_damaged_network_is_refused(tmp_path, spoil):
    (tmp_path / FILE_NAME).write_bytes(spoil((analyzer("pl").folder.path / FILE_NAME).read_bytes()))
    with pytest.raises(MorphError, match=f"{FILE_NAME} is damaged"):
        tokenizer("pl", tmp_path)


def test_endless_text_is_cut_into_sentences():
    lengths = [len(words) for words in usual("fi").split("ja " * 5000)]
    assert lengths == [MAX_SENTENCE_TOKENS, MAX_SENTENCE_TOKENS, 1000]


def starts_and_words(splitter, data, size):
    firsts, words = [], []
    for passage in splitter.stream(data[at : at + size] for at in range(0, len(data), size)):
        firsts += passage.starts[passage.sentence_offsets[:-1]].tolist()
        words += splitter.vocabulary.take(passage.word_ids).to_pylist()
    return firsts, words


@pytest.mark.parametrize("seed", range(4))
def test_blocks_do_not_matter(seed):
    chance, language = random.Random(seed), ["fi", "pl"][seed % 2]
    pieces = [marked.replace("¶", "") for _, marked in MARKED] + ["\n", "kau-\npassa", "(", "”"]
    parts = chance.choices(pieces, k=4000) + ["ö" * 2049, "ö" * 40_000, "Tule tänne." * 300]
    chance.shuffle(parts)
    data = "".join(part + chance.choice(["", " ", " "]) for part in parts).encode()
    whole = starts_and_words(usual(language), data, len(data))
    forgetful = tokenizer(language, capacity=50)
    assert starts_and_words(forgetful, data, chance.randrange(1000, 30_000)) == whole


WORDS = st.sampled_from(
    [*' \n\n..,:-()?"1', " ", " ", "On", "talo", "oli", "esim", "Turku", "r", ":)"]
)


@settings(max_examples=300)
@given(st.sampled_from(["fi", "pl"]), st.lists(WORDS, max_size=40).map("".join))
def test_text_may_be_cut_at_a_blank_line_and_is_covered_once(language, text):
    splitter = usual(language)
    alone = sentences(splitter, text)
    assert "".join("".join(alone).split()) == "".join(text.split())
    assert sentences(splitter, f"{text}\n\n{text}") == alone * 2
