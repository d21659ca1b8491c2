"""What a program sees of each stored format, through the names that the manual shows."""

import subprocess
import sys

import morph
from morph.pipelines import AnnotatedFolder
from morph.tokenizer import Tokenizer

WORDS = (
    "talossa Talossa TALOSSA tuli kalan sanoimme puhuvat ovella laulun Blorpalle asunto"
    " kalatalossa kálassa 1990 3. EU:n :) www.example.org . ää"
)
SENTENCES = ("Kala tuli talosta .", "Kissa istui saunassa ja tuli .", "Ovella laulan .")
TEXT = "Kala ui esim. Talossa, ettei §12 jne. Auto-juna maksoi 10 000 EU:n keski- ja i'r osaa."
LEMMAS = ("talo", "sanoa", "laulu")
RUN_MAIN = "import sys; from morph.pipelines.cli import main; sys.exit(main())"


def model(folder):
    analyzer = morph.load(folder)
    seen = {
        "analyses": dict(zip(WORDS.split(), analyzer.analyze(WORDS.split()), strict=True)),
        "forms": {lemma: analyzer.generate(lemma) for lemma in LEMMAS},
        "sentences": Tokenizer.for_analyzer(analyzer).split(TEXT),
    }
    if (folder / "context.onnx").exists():
        seen["choices"] = analyzer.tag([sentence.split() for sentence in SENTENCES])
    return seen


def output(folder):
    annotated = AnnotatedFolder(str(folder))
    return {"rows": annotated.read().to_pylist(), "metrics": annotated.metrics}


def command(*arguments):
    line = [sys.executable, "-c", RUN_MAIN, *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
