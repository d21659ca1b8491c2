"""Kills `morph annotate` at random moments, runs it again, and compares with an unbroken run.

python benchmarks/kills.py --data DIR [--runs 20]
"""

import argparse
import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
from markdown_table import print_table
from processes import Command, annotate, measure

COPIES = 40
MALFORMED = "1\tyksi\t_\t_\t_\t_\t_\t_\t_\t_\n73-73\tkaksi\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
VICTIMS = ("every process", "the driver", "a worker")


def results(folder: Path) -> dict[Path, bytes]:
    """A digest of every file but the metrics, which hold a time."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "_metrics.json")
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest() for path in files}


def kill_after(command: Command, seconds: float, victim: str) -> bool:
    """Whether the job was still running."""
    quiet = subprocess.DEVNULL
    job = subprocess.Popen(map(str, command), stdout=quiet, stderr=quiet, start_new_session=True)
    time.sleep(seconds)
    if job.poll() is None:
        driver = psutil.Process(job.pid)
        workers = driver.children()
        with suppress(psutil.NoSuchProcess):
            if victim == "every process":
                os.killpg(job.pid, signal.SIGKILL)
            else:
                (workers[0] if victim == "a worker" and workers else driver).kill()
        psutil.wait_procs(workers)
    return job.wait() != 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=20)
    args = parser.parse_args()
    text = ((args.data / "fi/tdt-dev.conllu").read_text("utf-8") + MALFORMED) * COPIES
    words_in = sum(line.partition("\t")[0].isdigit() for line in text.split("\n"))
    rng, rows = random.Random(0), []
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "in.conllu"), Path(scratch, "out")
        source.write_text(text, "utf-8")
        flags = "--workers", 2, "--shard-size", 1_000_000, "--max-rejects", COPIES
        for layout, runs in (("nested", args.runs - args.runs // 2), ("compact", args.runs // 2)):
            command = annotate(source, "fi", output, *flags, "--layout", layout)
            shutil.rmtree(output, ignore_errors=True)
            seconds = measure(command, cores=2).seconds
            unbroken, killed, resumed, equal, balanced = results(output), 0, 0, 0, 0
            while killed < runs:
                shutil.rmtree(output, ignore_errors=True)
                if not kill_after(command, rng.uniform(0.3, 1) * seconds, VICTIMS[killed % 3]):
                    continue
                measure(command, cores=2)
                metrics = json.loads((output / "_metrics.json").read_text("utf-8"))
                words_out = pq.read_table(output, columns=["id"]).num_rows
                killed += 1
                resumed += metrics["speed"]["words_from_earlier_runs"] > 0
                equal += results(output) == unbroken
                balanced += words_out + metrics["rejected_words"] == words_in
            rows.append(
                {
                    "layout": layout,
                    "words in": words_in,
                    "runs killed": killed,
                    "kept some shards": resumed,
                    "same bytes as unbroken": equal,
                    "in = out + rejected": balanced,
                }
            )
    print_table(rows)


if __name__ == "__main__":
    main()
