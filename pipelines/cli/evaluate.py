"""`morph evaluate`."""

import argparse
from dataclasses import asdict
from typing import Any

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.cli.common.model_options import add_model_options, model_options, number
from morph.pipelines.model_spec import ModelSpec
from morph.schemas.evaluation import REJECTS_FILE, REPORT_FILE, Evaluation, Measures


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Other options, such as --runner, go to Beam."
    parser.add_argument(
        "gold", nargs="+", metavar="GOLD", help="CoNLL-U, TSV or any other training format"
    )
    parser.add_argument("--output", required=True, metavar="DIR", help="folder for the results")
    parser.add_argument(
        "--workers", type=number("--workers", int, 1), metavar="N", help="default: every core"
    )
    parser.add_argument("--encoding", default="utf-8", help="of the gold files (default: utf-8)")
    parser.add_argument(
        "--max-rejects",
        type=number("--max-rejects", int, 0),
        default=0,
        metavar="N",
        help="malformed sentences to tolerate",
    )
    parser.add_argument(
        "--disambiguate",
        action="store_true",
        help="add the official UD scores of the choice in context",
    )
    parser.add_argument(
        "--from-text", action="store_true", help="add them from the gold file's raw text"
    )
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    from morph.pipelines.evaluate.job import Evaluate, read_result
    from morph.pipelines.runners.runner import Runner

    runner = Runner(args.beam_options, args.workers)
    runner.check_paths([*args.gold, args.output])
    spec = ModelSpec(**model_options(args))
    settings = asdict(spec) | {"fingerprint": spec.fingerprint()[:16]}

    def build(pipeline: Any, staged: ModelSpec) -> object:
        return pipeline | Evaluate(
            args.gold,
            staged,
            args.output,
            args.encoding,
            settings,
            disambiguate=args.disambiguate,
            from_text=args.from_text,
        )

    if not runner.run(build, spec, args.output):
        return
    evaluation = read_result(args.output)
    print(summary(evaluation))
    print(f"Report: {storage.join(args.output, REPORT_FILE)}")
    if evaluation["rejects"] > args.max_rejects:
        raise MorphError(
            f"malformed sentences were left out ({evaluation['rejects']:,}): see"
            f" {storage.join(args.output, REJECTS_FILE)}, or allow them with --max-rejects"
        )


def _figures(measures: Measures) -> dict[str, Any]:
    figures = {}
    for name, value in measures.items():
        if not isinstance(value, dict):
            figures[name.replace("_", " ")] = value
        elif name == "tags" or measures["lemmas"]["f"] is not None:
            figures |= {f"{name}: set accuracy": value["accuracy"], f"{name}: F": value["f"]}
    return figures


def summary(evaluation: Evaluation) -> str:
    def cell(value: Any) -> str:
        return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"

    columns = [
        _figures(group) for group in (evaluation["all"], evaluation["seen"], evaluation["unseen"])
    ]
    rows = [["", "all", "seen", "unseen"]] + [
        [name, *(cell(column.get(name)) for column in columns)]
        for name, value in columns[0].items()
        if value is not None
    ]
    if official := evaluation.get("official"):
        rows += (
            [f"official {name}", f"{score:.2f}", "", ""]
            for name, score in official["scores"].items()
        )
    return "\n".join("{:22}{:>12}{:>12}{:>12}".format(*row).rstrip() for row in rows)
