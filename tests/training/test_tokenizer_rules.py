"""What `tokenizer.json` learns from a treebank's text."""

import pytest

from morph.tokenizer import Tokenizer
from morph.tokenizer.rules import load_rules
from morph.training.tokenizer.rules import has_spacing, learn_rules
from morph.training.treebank import Token, read_treebank


def text_of(line):
    """Tokens are parted by a space or a |, and a=b+c is a token of two words."""
    tokens = []
    for chunk in line.split(" "):
        pieces = chunk.split("|")
        for number, piece in enumerate(pieces, 1):
            written, _, words = piece.replace("~", " ").partition("=")
            tokens.append(
                Token(written, tuple((words or written).split("+")), number == len(pieces))
            )
    return tokens


def learnt(folder, *lines):
    rules = learn_rules([text_of(line) for line in lines])
    (folder / "tokenizer.json").write_text(rules.to_json(), encoding="utf-8")
    assert load_rules(folder).to_json() == rules.to_json()
    splitter = Tokenizer(folder)
    return lambda text: " ¶ ".join(
        "|".join(word.form for word in words) for words in splitter.split(text)
    )


@pytest.mark.parametrize(
    ("lines", "text", "expected"),
    [
        (["i|'r tŷ", "mae|'n braf"], "o'ch gwlad", "o|'ch|gwlad"),
        (["l'|eau", "d'|abord"], "qu'il", "qu'|il"),
        (["o'clock o'er ma'am", "he|'s it|'s"], "she's ne'er", "she|'s|ne'er"),
        (
            ["red|-|hot ice|-|cold sea|-|green e-mail e-mail"],
            "sky-blue e-mail",
            "sky|-|blue|e-mail",
        ),
        (["up 30% or 5%"], "by 77%", "by|77%"),
        (["up 30|% or 5|%"], "by 77%", "by|77|%"),
        (["and/or his/her"], "in/out", "in/out"),
        (["könyv- és film- ipar"], "gép- és", "gép-|és"),
        (["well|.|.|. what|?|! so"], "oh... no", "oh|.|.|.|no"),
        (["12~000 men", "7~500 more"], "9 000 left", "9 000|left"),
        (["12 000 men"], "9 000 left", "9|000|left"),
        (["a bzw. Bo"] * 4, "x bzw. Yo", "x|bzw.|Yo"),
        (["a bzw|. Bo"] * 4, "x bzw. Yo", "x|bzw|.|Yo"),
        (["Τι θες|;"] * 3, "Πού; Εδώ", "Πού|; ¶ Εδώ"),
        (["στο=σ+το σπίτι", "roedd=yr+oedd"], "Στο Roedd", "Σ|το|Yr|oedd"),
    ],
)
def test_conventions_carry_over_to_new_words(tmp_path, lines, text, expected):
    assert learnt(tmp_path, *lines)(text) == expected


def test_an_ending_splits_new_words_but_not_its_exceptions(tmp_path):
    verbs = "tomar", "mirar", "usar", "dejar", "llevar"
    split = learnt(tmp_path, *(f"{verb}lo={verb}+lo" for verb in verbs), "Carlo solo pelo hilo")
    assert split("cantarlo PINTARLO Carlo kilo") == "cantar|lo|PINTAR|LO|Carlo|kilo"


def test_tokens_are_read_from_text_ranges_and_space_after(tmp_path):
    def row(number, form, misc="_"):
        return f"{number}\t{form}" + "\t_" * 7 + f"\t{misc}\n"

    ranged = row("1-2", "Al", "SpaceAfter=No") + row(1, "A") + row(2, "el") + row(3, "!")
    (tmp_path / "a.conllu").write_text(
        f"{ranged}\n# newpar\n# text = Sí, va\n{row(1, 'Sí')}{row(2, ',')}{row(3, 'va')}"
    )
    first, second = read_treebank(tmp_path / "a.conllu")
    assert first.tokens() == text_of("Al=A+el|!") and second.tokens() == text_of("Sí|, va")
    assert (first.starts_paragraph, second.starts_paragraph) == (False, True)
    (tmp_path / "b.conllu").write_text(row(1, "a"))
    assert has_spacing([first]) and not has_spacing(read_treebank(tmp_path / "b.conllu"))
