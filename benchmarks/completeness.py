"""Measures how many tokens get every lemma that the model's teacher gives them.

python benchmarks/completeness.py --data DIR [--split dev] [--models FOLDER] [--missing]
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from accuracy import TREEBANKS
from markdown_table import print_table

import morph
from morph.lexicon.letters import PLAIN
from morph.model_folder.folder import BUNDLED
from morph.training.data.agreement import loose_lemma
from morph.training.data.transducers import compound_lemma
from morph.training.treebank import read_treebank

# A word's lemmas, each with whether a convention of the treebank replaces it.
Teacher = Callable[[str], list[tuple[str, bool]]]
# Derivatives and closed classes have the treebank's lemmas, and fragments are no words.
REPLACED = re.compile(
    r"DRV=|INF=MINEN|CMP=(CMP|SUP)|mpi\]\[UPOS=ADJ|UPOS=(PRON|.CONJ)|SUBCAT=(NEG|SUFFIX)"
    r"|FGK|COMPOUND_FORM"
)


def morfeusz() -> Teacher:
    from morfeusz2 import Morfeusz

    analyser = Morfeusz(generate=False, praet="composite")

    def lemmas(word: str) -> list[tuple[str, bool]]:
        found = analyser.analyse(word)
        last = max((end for _, end, _ in found), default=0)
        return [
            (lemma[0] + lemma[1:].partition(":")[0], False)
            for start, end, (_, lemma, tag, *_) in found
            if (start, end) == (0, last) and tag != "ign"
        ]

    return lemmas


def _is_listed_form(word: str, raw: str) -> bool:
    """OMorFi lists most forms of pronouns, and many others, as adverbs too."""
    return raw.startswith(f"[WORD_ID={word.lower()}][UPOS=ADV]")


def omorfi() -> Teacher:
    import pyomorfi

    analyser = pyomorfi.load_omorfi(load_segmenter=False, load_generator=False).analyser

    def lemmas(word: str) -> list[tuple[str, bool]]:
        found = [
            (
                compound_lemma(form, each.get_lemmas()).translate(PLAIN),
                each.raw,
                len(each.get_lemmas()),
            )
            for form in dict.fromkeys((word, word.lower()))
            for each in analyser.analyse(form)
            if not each.is_oov()
        ]
        # It splits any word in every way: vuo + delta. Only the splits with fewest parts count.
        fewest = min((parts for _, _, parts in found), default=0)
        return [
            (lemma, parts > fewest or bool(REPLACED.search(raw)) or _is_listed_form(word, raw))
            for lemma, raw, parts in found
        ]

    return lemmas


def measure(analyzer: morph.Analyzer, teacher: Teacher, words: Counter[str], show: bool) -> dict:
    lacking: Counter[str] = Counter()
    unexcused: Counter[str] = Counter()
    for (word, count), found in zip(words.items(), analyzer.analyze(list(words)), strict=True):
        ours = {loose_lemma(each.lemma) for each in found}
        missing = [
            (lemma, excuse) for lemma, excuse in teacher(word) if loose_lemma(lemma) not in ours
        ]
        lacking[word] = count * bool(missing)
        if faults := sorted({lemma for lemma, is_replaced in missing if not is_replaced}):
            unexcused[f"{word} {faults}"] = count
    for line, count in unexcused.most_common(150 * show):
        print(count, line)
    return {
        "Tokens": words.total(),
        "With every lemma, %": 100 - 100 * lacking.total() / words.total(),
        "Apart from conventions, %": 100 - 100 * unexcused.total() / words.total(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--models", type=Path, default=BUNDLED, help="a folder with fi and pl")
    parser.add_argument("--languages", nargs="+", default=["fi", "pl"])
    parser.add_argument("--missing", action="store_true", help="list the commonest faults")
    args = parser.parse_args()
    rows = []
    for language in args.languages:
        sentences = read_treebank(args.data / TREEBANKS[language].format(args.split))
        words = Counter(w.form for each in sentences for w in each if re.search(r"\w", w.form))
        teacher = omorfi() if language == "fi" else morfeusz()
        analyzer = morph.load(args.models / language)
        rows.append({"Model": language} | measure(analyzer, teacher, words, args.missing))
    print_table(rows)


if __name__ == "__main__":
    main()
