"""Morfologik and OMorFi as filters of one token a line. Each is built once, and then kept."""

import shutil
import subprocess
import sys
from pathlib import Path

from processes import Command

CACHE = Path.home() / ".cache" / "morph-benchmarks"
JARS = [Path(f"/usr/share/java/morfologik-{name}.jar") for name in ("fsa", "stemming", "polish")]
PACKAGES = "hfst libmorfologik-stemming2-java default-jdk-headless"
# In a process of its own, as the caller's memory would count in the peak of all that it runs.
TO_TEXT = """
import sys
from morph.bundling.fi.transducer import load
load("describe").to_att_file(sys.argv[1])
"""


def _require(is_installed: object, name: str) -> None:
    if not is_installed:
        raise SystemExit(f"{name} is missing: `apt-get install {PACKAGES}`, or give --no-peers")
    CACHE.mkdir(parents=True, exist_ok=True)


def morfologik() -> Command:
    _require(shutil.which("javac") and all(map(Path.exists, JARS)), "Morfologik")
    classes = ":".join(map(str, (*JARS, CACHE)))
    source = Path(__file__).with_name("Morfologik.java")
    subprocess.run(["javac", "-cp", classes, "-d", CACHE, source], check=True)
    return ["java", "-XX:+UseSerialGC", "-cp", classes, "Morfologik"]  # the best on one core


def omorfi() -> Command:
    _require(shutil.which("hfst-optimized-lookup"), "HFST")
    text, plain, new, built = (CACHE / f"omorfi.{end}" for end in ("att", "hfst", "new", "hfstol"))
    if not built.exists():
        subprocess.run([sys.executable, "-c", TO_TEXT, text], check=True)
        subprocess.run(["hfst-txt2fst", "--epsilon=@0@", text, "-o", plain], check=True)
        subprocess.run(
            ["hfst-fst2fst", "--optimized-lookup-weighted", plain, "-o", new], check=True
        )
        new.replace(built)
        text.unlink()
        plain.unlink()
    return ["hfst-optimized-lookup", built]


PEERS = {"pl": ("Morfologik", morfologik), "fi": ("OMorFi", omorfi)}
