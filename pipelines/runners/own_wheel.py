"""Packs the installed morph into a wheel, so that workers run the very code that launched them.

Workers cannot install it by name: it is on no package index.
"""

import base64
import hashlib
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import morph
from morph.errors import MorphError

DISTRIBUTION = "morph_pipeline"
WHEEL_FILE = b"Wheel-Version: 1.0\nGenerator: morph\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(folder: Path) -> Path:
    try:
        installed = metadata.distribution(DISTRIBUTION)
    except metadata.PackageNotFoundError:
        raise MorphError(
            "morph must be installed with pip to be sent to workers; or give --sdk_container_image"
        ) from None
    stem = f"{DISTRIBUTION}-{installed.version}"
    headers = ("Metadata-Version", "Name", "Version", "Provides-Extra", "Requires-Dist")
    description = "".join(
        f"{header}: {value}\n"
        for header in headers
        for value in installed.metadata.get_all(header, ())
    )
    members = dict(_package_files(Path(morph.__file__).parent, "morph"))
    members[f"{stem}.dist-info/METADATA"] = description.encode()
    members[f"{stem}.dist-info/WHEEL"] = WHEEL_FILE
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in members.items()]
    members[record] = "".join([*lines, f"{record},,\n"]).encode()
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in members.items():
            wheel.writestr(name, data)
    return path


def _package_files(folder: Path, name: str) -> Iterator[tuple[str, bytes]]:
    for child in sorted(folder.iterdir()):
        if child.is_file():
            yield f"{name}/{child.name}", child.read_bytes()
        elif child.name != "__pycache__":
            yield from _package_files(child, f"{name}/{child.name}")


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
