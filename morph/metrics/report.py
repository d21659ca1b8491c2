"""An evaluation as one HTML page that needs no other file and runs no script."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import pyarrow as pa

from morph.metrics import report_charts
from morph.schemas.evaluation import ERRORS_FILE, Band, Confusion, Evaluation, Measures, Official

ERRORS_SHOWN = 25
CONFUSIONS_SHOWN = 15
READINGS_SHOWN = 3
WORD_MEASURES = {
    "words": "Words",
    "lemma_in_set": "Lemma in set",
    "lemmas_a_word": "Lemmas a word",
    "reading_in_set": "Reading in set",
    "first_lemma": "First lemma",
    "first_reading": "First reading",
    "analyses_a_word": "Analyses a word",
}
SET_MEASURES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f": "F"}
STYLE = """
:root { color-scheme: light dark; --soft: light-dark(#59636e, #9aa4af);
  --line: light-dark(#dde1e6, #39414a); }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere; }
h1 { margin-bottom: 0; } h2 { margin: 2.2rem 0 .2rem; font-size: 1.2rem; }
p { color: var(--soft); margin: .2rem 0 .8rem; } strong { color: light-dark(#b3261e, #ff8a80); }
.scroll { overflow-x: auto; } summary { cursor: pointer; color: var(--soft); }
small { color: var(--soft); font-size: 12.5px; }
.reading { padding-left: 1rem; text-indent: -1rem; }
table { border-collapse: collapse; width: 100%; font-size: 14px; overflow-wrap: normal;
  font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: left;
  vertical-align: top; }
th { color: var(--soft); font-weight: 600; vertical-align: bottom; } .number { text-align: right; }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 0 2rem;
  align-items: end; }
svg text { fill: var(--soft); font-size: 13px; } .grid { stroke: var(--line); }
.ideal { stroke: var(--soft); stroke-dasharray: 4 4; }
.all { color: light-dark(#0969b2, #6cb6ff); } .unseen { color: light-dark(#c95500, #ffa657); }
polyline, .ring { fill: none; stroke: currentColor; stroke-width: 2; } .dot { fill: currentColor; }
"""


class _Markup(str):
    """HTML that is already escaped. Any other string in a table is text."""


def _text(value: str) -> str:
    return escape(value).replace("|", "|<wbr>")


def _cell(value: Any, element: str, numeric: bool) -> str:
    if isinstance(value, _Markup):
        text: str = value
    elif isinstance(value, int | float):
        text = f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
    else:
        text = "–" if value is None else _text(value)
    style = ' class="number"' if numeric else ""
    return f"<{element}{style}>{text}</{element}>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Columns with nothing in them are left out."""
    rows = list(rows)
    if not rows:
        return "<p>None.</p>"
    numeric = {
        column: not any(isinstance(row[column], str) for row in rows)
        for column in range(len(headings))
        if any(row[column] is not None for row in rows)
    }
    lines = (
        "".join(_cell(row[column], "td" if index else "th", numeric[column]) for column in numeric)
        for index, row in enumerate([headings, *rows])
    )
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="scroll"><table>{body}</table></div>'


def _section(title: str, note: str, content: str) -> str:
    return f"<section><h2>{title}</h2><p>{note}</p>{content}</section>"


def _word_table(groups: Mapping[str, Measures]) -> str:
    rows = (
        [name, *map(group.get, WORD_MEASURES), group["both"]["accuracy"], group["both"]["f"]]
        for name, group in groups.items()
    )
    return _table(["", *WORD_MEASURES.values(), "Set accuracy", "Set F"], rows)


def _set_table(groups: Mapping[str, Measures]) -> str:
    views = {"tags": "tags", "lemmas": "lemmas", "both": "lemma and tag"}
    rows = [
        [label, name, *group[view].values()]
        for view, label in views.items()
        for name, group in groups.items()
        if group[view]["f"] is not None and (view == "tags" or group["lemmas"]["f"] is not None)
    ]
    return _table(["Sets of", "Words", *SET_MEASURES.values()], rows)


def _confusion_table(confusions: Sequence[Confusion]) -> str:
    rows = (
        [row["missed"], row["extra"], row["tokens"], row["share"], ", ".join(row["examples"])]
        for row in confusions[:CONFUSIONS_SHOWN]
    )
    return _table(["Missed", "Given wrongly", "Tokens", "% of errors", "Examples"], rows)


def _sweep_table(sweep: Mapping[str, Sequence[Measures]]) -> str:
    columns = [(name, key) for name in ("all", "unseen") for key in SET_MEASURES]
    rows = (
        [f"{step['threshold']:g}", *(sweep[name][index]["both"][key] for name, key in columns)]
        for index, step in enumerate(sweep["all"])
    )
    table = _table(["Threshold", *(f"{SET_MEASURES[key]}, {name}" for name, key in columns)], rows)
    return f"<details><summary>The figures at each threshold</summary>{table}</details>"


def _readings(readings: Sequence[Mapping[str, Any]]) -> _Markup:
    lines = [
        f"{_text(row['lemma'] or '')} <small>{_text(row['tag'] or '')}</small>"
        + (f" <small>({row['score']:.2f})</small>" if "score" in row else "")
        for row in readings[:READINGS_SHOWN]
    ]
    if len(readings) > READINGS_SHOWN:
        lines.append(f"<small>and {len(readings) - READINGS_SHOWN} more</small>")
    return _Markup("".join(f'<div class="reading">{line}</div>' for line in lines))


def _error_table(errors: pa.Table) -> str:
    rows = (
        [row["form"], row["tokens"], row["origin"], *map(_readings, (row["gold"], row["analyses"]))]
        for row in errors.slice(0, ERRORS_SHOWN).to_pylist()
    )
    return _table(["Form", "Tokens", "Origin", "Gold", "Analyses"], rows)


def _introduction(evaluation: Evaluation) -> str:
    files = evaluation["gold"]
    gold = ", ".join(files[:5]) + (f" and {len(files) - 5:,} more" if len(files) > 5 else "")
    settings = (
        f"{name.replace('_', ' ')} {('off', 'on')[value] if isinstance(value, bool) else value}"
        for name, value in evaluation["settings"].items()
        if value is not None
    )
    text = f"<p>Gold: {escape(gold)}<br>Settings: {escape(', '.join(settings))}</p>"
    if rejects := evaluation["rejects"]:
        text += f"<p><strong>Malformed sentences left out: {rejects:,}.</strong></p>"
    return text


def _confidence(bands: Sequence[Band]) -> str:
    rows = [
        (f"{band['low']:g} to {band['high']:g}", band["analyses"], share and 100 * share)
        for band in reversed(bands)
        for share in [band["share_right"]]
    ]
    table = _table(("Confidence", "Words", "Right, %"), rows)
    return _section(
        "Confidence in context",
        "A word is right if its lemma, UPOS and UFeats all are.",
        f'<div class="plots">{report_charts.confidence(bands)}{table}</div>',
    )


def _official(official: Official) -> list[str]:
    start = "From raw text" if official["from_text"] else "From the gold tokens"
    choice = "the reading chosen in context" if official["in_context"] else "its first reading"
    note = f"{start}, each word with {choice}. The sections after the confusions use no context."
    scores = official["scores"]
    return [
        _section("Official UD scores", note, _table(list(scores), [list(scores.values())])),
        *([_confidence(official["confidence"])] if "confidence" in official else ()),
        *(
            _section(f"Wrong choices of {label}", "", _confusion_table(confusions))
            for label, confusions in official["confusions"].items()
        ),
    ]


def render(evaluation: Evaluation, errors: pa.Table) -> str:
    groups = {"all": evaluation["all"], "seen": evaluation["seen"], "unseen": evaluation["unseen"]}
    plots = _section(
        "Precision and recall",
        "Of readings, as the threshold rises from 0. A ring marks the setting evaluated here.",
        report_charts.precision_recall(evaluation),
    ) + _section(
        "Calibration",
        "On the dashed line, a score is the chance of being right. Larger dots hold more analyses.",
        report_charts.calibration(evaluation),
    )
    sets_note = "Accuracy asks for the whole set, exactly."
    if evaluation["treebank_words"]:
        sets_note += " A treebank gives a word one reading, so any second one costs precision."
    sections = [
        *(_official(evaluation["official"]) if "official" in evaluation else ()),
        _section(
            "Words",
            "Shares of tokens, in per cent. A word is seen if the lexicon has its exact form.",
            _word_table(groups),
        ),
        _section("Sets", sets_note, _set_table(groups)),
        f'<div class="plots">{plots}</div>',
        _sweep_table(evaluation["sweep"]),
        _section(
            "By origin",
            "The step that gave the first analysis.",
            _word_table(evaluation["by_origin"]),
        ),
        _section("By UPOS", "As the gold has it.", _word_table(evaluation["by_upos"])),
        _section(
            "Confusions of word classes",
            "The same class on both sides means wrong features. A dash means that there was none.",
            _confusion_table(evaluation["confusions"]["classes"]),
        ),
        _section(
            "Confusions of tags",
            "For each wrong word, its first missed tag and its first wrong one.",
            _confusion_table(evaluation["confusions"]["tags"]),
        ),
        _section(
            "Commonest errors", f"{ERRORS_FILE} has all {errors.num_rows:,}.", _error_table(errors)
        ),
    ]
    title = escape(f"Evaluation of {evaluation['settings']['model']}")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy"'
        " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{title}</title><style>{STYLE}</style></head>\n"
        f"<body><h1>{title}</h1>{_introduction(evaluation)}\n"
        + "\n".join(sections)
        + "\n</body></html>\n"
    )
