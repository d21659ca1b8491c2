import json
import random
import textwrap
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morph
from morph.arrays.vocabulary import Vocabulary
from morph.errors import MorphError
from morph.tokenizer import Tokenizer, Word
from morph.tokenizer.characters import MARKS, canonical
from morph.tokenizer.sentences import MAX_SENTENCE_TOKENS

MODELS = Path(morph.__file__).parent / "models"


class KnownEnclitics:
    tail_words = [(), ("by", "m"), ("by", "ś"), ("em",)]
    known = {"kotkin": 0, "chciałbym": 1, "mógłbyś": 2, "moglbys": 2, "byłem": 3, "em": 3}

    def __init__(self, vocabulary):
        self.vocabulary = vocabulary
        self.asked = []

    def tail_ids(self, start):
        words = self.vocabulary.strings(start).to_pylist()
        self.asked += words
        return np.array([self.known.get(canonical(word).lower(), -1) for word in words], np.int32)


@cache
def tokenizer(language, capacity=600_000):
    vocabulary = Vocabulary(capacity)
    enclitics = KnownEnclitics(vocabulary) if language == "pl" else None
    return Tokenizer(language and MODELS / language, vocabulary, enclitics)


def shown(language, text, **options):
    sentences = tokenizer(language).split(text, **options)
    return " ¶ ".join("|".join(word.form for word in words) for words in sentences)


WORDS = [
    ("fi", "EU:n jäsen (YK:ssa) 1990-luvulla", "EU:n|jäsen|(|YK:ssa|)|1990-luvulla"),
    ("fi", "keski- ja itä-, Apple -merkkinen", "keski-|ja|itä-|,|Apple|-merkkinen"),
    ("fi", "vaa'an, vaa’an ja 'hän'", "vaa'an|,|vaa’an|ja|'|hän|'"),
    ("fi", "7 §:n mukaan 3,5 %:iin, 20% 5 °C", "7|§:n|mukaan|3,5|%:iin|,|20|%|5|°C"),
    ("fi", "esim. Oulu, ev.-lut. kirkko", "esim.|Oulu|,|ev.-lut.|kirkko"),
    ("fi", "5. päivänä 24.12. klo 9.30", "5.|päivänä|24.12.|klo|9.30"),
    ("fi", "yli 1 200 000 euroa vuonna 2020 100 kg", "yli|1 200 000|euroa|vuonna|2020|100|kg"),
    ("fi", "ja/tai 12/345/EY 2–3 H&M:n", "ja/tai|12/345/EY|2–3|H&M:n"),
    ("fi", "Ettei, ELLEN, miksei, etteivät", "Että|ei|,|JOS|EN|,|miksi|ei|,|että|eivät"),
    ("fi", "J.R.R. Tolkien ja K. Lind", "J.R.R.|Tolkien|ja|K.|Lind"),
    ("fi", "no...mitä?! ei,joo", "no|...|mitä|?!|ei|,|joo"),
    ("pl", "m.in. np. w 1990r. biało-czerwony", "m.in|.|np|.|w|1990|r|.|biało|-|czerwony"),
    ("pl", "PRL-u, 20-letni, e-mail, MiG-29, 2-3", "PRL-u|,|20-letni|,|e-mail|,|MiG-29|,|2|-|3"),
    ("pl", "„Harry'ego” ,,tak'' no... co?!", "„|Harry'ego|”|,,|tak|''|no|.|.|.|co|?|!"),
    ("pl", "Chciałbym, żebyś doń pisał", "Chciał|by|m|,|żeby|ś|do|ń|pisał"),
    ("pl", "MÓGŁBYŚ moglbys byłem kotkin em", "MÓGŁ|BY|Ś|mogl|by|s|był|em|kotkin|em"),
    (None, "(https://example.org/a_(b)?c=1&d=2), x", "(|https://example.org/a_(b)?c=1&d=2|)|,|x"),
    (None, "www.example.org. a.b@example.org,", "www.example.org|.|a.b@example.org|,"),
    (None, "(example.com)", "(|example.com|)"),
    (None, "#sauna @nimi #1 C++ snake_case &amp;", "#sauna|@nimi|#|1|C++|snake_case|&amp;"),
    (None, "hei:) ;-) :D <3 ^^ x:Data", "hei|:)|;-)|:D|<3|^^|x|:|Data"),
    (None, "ok👍🏽👨‍👩‍👧🇫🇮❤️ x", "ok|👍🏽|👨‍👩‍👧|🇫🇮|❤️|x"),
    (None, "Москва, हिन्दी भाषा, 東京 NRK:s", "Москва|,|हिन्दी|भाषा|,|東京|NRK:s"),
    (None, "\ufeffa\xa0b\u200bc\0d \xad \u200ee", "a|b|c|d|e"),
    ("fi", "p&ouml;yt&auml;, vaa&#39;an &quot;", "p&ouml;yt&auml;|,|vaa&#39;an|&quot;"),
    ("pl", "&#322;adny by&#x142;, sms-a tir-ów", "&#322;adny|by&#x142;|,|sms-a|tir-ów"),
    ("fi", "1.–3.5. ja 12.3.-14.4. tai 3.–5. päivä", "1.–3.5.|ja|12.3.-14.4.|tai|3.–5.|päivä"),
    (None, "Notes.Old.txt VB.NET", "Notes.Old.txt|VB.NET"),
    (None, "a\ud83d b", "a|\ufffd|b"),
    (None, " \n ", ""),
]  # fmt: skip
SENTENCES = [
    ("fi", "Tule. Mene! Miksi? 5 syytä.", "Tule|. ¶ Mene|! ¶ Miksi|? ¶ 5|syytä|."),
    ("fi", "Omenia jne. Muuta ym. ei", "Omenia|jne|. ¶ Muuta|ym.|ei"),
    ("fi", "Hän oli 5. Minä en.", "Hän|oli|5|. ¶ Minä|en|."),
    ("fi", "1. Avaa ovi.", "1.|Avaa|ovi|."),
    ("fi", "”Tule!” hän huusi. ”En.” Loppu", "”|Tule|!|”|hän|huusi|. ¶ ”|En|.|” ¶ Loppu"),
    ("fi", "Kivaa! :) Nähdään :D Moi", "Kivaa|!|:) ¶ Nähdään|:D ¶ Moi"),
    ("fi", "Voitimme EM. Esim. Aho iloitsi", "Voitimme|EM|. ¶ Esim.|Aho|iloitsi"),
    ("fi", "olin kaupassa. sitten tuntem. ja", "olin|kaupassa|. ¶ sitten|tuntem|.|ja"),
    ("pl", "— Tak! — rzekł. — Idę.", "—|Tak|!|—|rzekł|. ¶ —|Idę|."),
    ("pl", "Ul. św. Anny w 2001 r. Potem", "Ul|.|św|.|Anny|w|2001|r|. ¶ Potem"),
    ("pl", "Zasnął... i wstał... Koniec", "Zasnął|.|.|.|i|wstał|.|.|. ¶ Koniec"),
]


@pytest.mark.parametrize(("language", "text", "expected"), WORDS + SENTENCES)
def test_splits(language, text, expected):
    assert shown(language, text) == expected


@pytest.mark.parametrize(("language", "text", "expected"), WORDS[:16] + SENTENCES)
def test_unicode_variants_split_as_clean_text_does(language, text, expected):
    hyphenated = "".join(c + "\xad" if c.isalpha() else c for c in text)
    for variant in unicodedata.normalize("NFD", text), hyphenated, text.replace(" ", "\xa0"):
        assert canonical(shown(language, variant)).replace("\xa0", " ") == expected


def test_words_have_character_offsets_and_their_token():
    assert tokenizer("fi").split("Äh, ettei") == [
        [
            Word("Äh", 0, 2, None),
            Word(",", 2, 3, None),
            Word("että", 4, 9, "ettei"),
            Word("ei", 4, 9, "ettei"),
        ]
    ]


def test_the_analyser_is_asked_once_about_each_word():
    vocabulary = Vocabulary()
    enclitics = KnownEnclitics(vocabulary)
    splitter = Tokenizer(MODELS / "pl", vocabulary, enclitics)
    for text in "chciałbym kota, kota", "chciał kota by", "(chciałbym) psa":
        splitter.split(text)
    assert sorted(enclitics.asked) == sorted(set(vocabulary.strings().to_pylist()))


PROSE = (
    "Aamulla lähdimme veneellä kohti saarta, jossa meitä odotti vanha kalastaja Matti Virtanen "
    "koiransa kanssa. Hän oli asunut siellä jo vuodesta 1975 ja tunsi jokaisen kiven, esim. "
    "Isokarin ja sen takana olevat matalikot, paremmin kuin kukaan muu. Illalla palasimme kotiin."
)


@pytest.mark.parametrize("width", [60, 66, 72, 80, 100])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\u2028", " \n  "])
def test_wrapped_prose_reads_as_unwrapped(width, newline):
    lines = ["Retki saareen", *textwrap.wrap(PROSE, width), "", "toinen luku"]
    expected = f"Retki|saareen ¶ {shown('fi', PROSE)} ¶ toinen|luku"
    assert shown("fi", newline.join(lines)) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["kissa", "koira", "hevonen"],
        ["Asetus kalastuksesta ja metsästyksestä saaristossa", "Tässä asetuksessa säädetään näin"],
        ["Hakemukseen on liitettävä seuraavat tiedot, kuten", "a) hakijan nimi ja osoite"],
        ["tämä on ensimmäinen lause tässä ja nyt.", "tämä on toinen lause samassa paikassa."],
    ],
)
def test_other_line_breaks_end_sentences(lines):
    assert shown("fi", "\n".join(lines)) == " ¶ ".join(shown("fi", line) for line in lines)


def test_line_breaks_can_be_given_a_meaning():
    assert shown("fi", "yksi\nKaksi\r\n \r\nkolme", line_breaks="space") == "yksi|Kaksi ¶ kolme"
    wrapped = textwrap.wrap(PROSE[:100], 60)
    assert len(tokenizer("fi").split("\n".join(wrapped), "end")) == len(wrapped) == 2
    with pytest.raises(MorphError, match="line breaks"):
        shown("fi", "a", line_breaks="never")


PIECES = st.sampled_from(
    [*" \n.,:-'()?\"/@#1aÄ\xad\u0301\u200d😀", "ettei", "esim", "m.in", "000", "byłem", "www."]
)


@settings(max_examples=400)
@given(st.sampled_from(["fi", "pl", None]), st.lists(PIECES | st.characters(codec="utf-8")))
def test_tokens_cover_all_that_is_visible_once_and_in_order(language, pieces):
    text = "".join(pieces)
    position, gaps = 0, ""
    for sentence in tokenizer(language, 20).split(text):
        for start, end, written in dict.fromkeys(
            (w.start, w.end, w.token or w.form) for w in sentence
        ):
            assert position <= start < end
            assert text[start:end] == written
            gaps, position = gaps + text[position:start], end
    for character in set(gaps + text[position:]) - MARKS - set("\ufeff\u200b"):
        assert unicodedata.category(character) in ("Cc", "Zs", "Zl", "Zp")


def streamed(language, data, block_bytes):
    splitter = tokenizer(language, 300)
    blocks = (data[at : at + block_bytes] for at in range(0, len(data), block_bytes))
    words, firsts, overlong = [], [], []
    for passage in splitter.stream(blocks):
        forms = splitter.vocabulary.take(passage.word_ids).to_pylist()
        words += zip(forms, passage.starts.tolist(), passage.ends.tolist(), strict=True)
        firsts += passage.starts[passage.sentence_offsets[:-1]].tolist()
        overlong += passage.overlong
    return words, firsts, overlong


@pytest.mark.parametrize("seed", range(6))
def test_blocks_do_not_matter(seed):
    rng = random.Random(seed)
    usual = [text for _, text, _ in WORDS[:-2] + SENTENCES] + [textwrap.fill(PROSE, 70), "\n"]
    freaks = ["ö" * 2048, "ö" * 2049, "ö" * 70_000, "\xa0" * 60_000, "ja " * 9000, "\u200eAlku."]
    parts = rng.choices(usual, k=4000) + freaks * 2
    rng.shuffle(parts)
    data = " ".join(parts).encode()
    language = ["fi", "pl"][seed % 2]
    whole = streamed(language, data, len(data))
    assert len(whole[2]) == 4
    assert streamed(language, data, rng.randrange(1000, 30_000)) == whole


def test_endless_text_is_cut_into_sentences():
    lengths = [len(words) for words in tokenizer("fi").split("ja " * 5000)]
    assert lengths == [MAX_SENTENCE_TOKENS, MAX_SENTENCE_TOKENS, 1000]


def test_a_huge_word_is_refused():
    with pytest.raises(MorphError, match="character 3: over 4096 bytes"):
        shown("fi", "ää " + "a" * 1_000_000)


def test_ever_new_words_stay_within_the_vocabulary():
    splitter = Tokenizer(vocabulary=Vocabulary(20_000))
    blocks = (
        " ".join(map(str, range(n, n + 10_000))).encode() + b"\n"
        for n in range(10**6, 12 * 10**5, 10_000)
    )
    sizes = [
        (len(passage.word_ids), len(splitter.vocabulary)) for passage in splitter.stream(blocks)
    ]
    assert sum(words for words, _ in sizes) == 200_000
    assert max(size for _, size in sizes) < 50_000


def test_a_model_brings_its_own_rules(tmp_path):
    rules = {"version": 1, "abbreviations": ["bzw"], "contractions": {"zum": ["zu", "dem"]}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(rules), "utf-8-sig")
    (words,) = Tokenizer(tmp_path).split("Zum Haus bzw. Hof")
    assert [word.form for word in words] == ["Zu", "dem", "Haus", "bzw.", "Hof"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "line 1"),
        ("[]", "version"),
        ('{"version": 3}', "upgrade"),
        ('{"version": 2, "endings": {"lo": ["lo"]}}', "further words"),
        ('{"version": 2, "word_ends": ["x?"]}', "empty text"),
        ('{"version": 1, "hyphen": true}', "unknown setting 'hyphen'"),
        ('{"version": 1, "abbreviations": "np"}', "list of strings"),
        ('{"version": 1, "contractions": {"zum": []}}', "list of words"),
        ('{"version": 1, "joiners": ["("]}', "unterminated"),
        ('{"version": 1, "tokens": ["x*"]}', "empty text"),
    ],
)
def test_bad_rules_are_explained(tmp_path, content, cause):
    (tmp_path / "tokenizer.json").write_text(content)
    with pytest.raises(MorphError, match=f"tokenizer.json: .*{cause}"):
        Tokenizer(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "Iso \x1b[1;31mkissa\x1b[0m nukkuu\x1b[0m.",
        "Iso \x1b[01m\x1b[Kkis\x1b[m\x1b[Ksa nuk\x1b[31mk\x1b[muu.",
    ],
)
def test_colour_codes_are_no_part_of_the_text(text):
    [sentence] = Tokenizer().split(text)
    assert [word.form for word in sentence] == ["Iso", "kissa", "nukkuu", "."]


def test_a_control_character_is_not_lost():
    [sentence] = Tokenizer().split("it\x92s \x07")
    assert [word.form for word in sentence] == ["it", "\x92", "s", "\x07"]
