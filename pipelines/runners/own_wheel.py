"""Packs the installed morph into a wheel, so that workers run the very code that launched them.

Workers cannot install it by name: it is on no package index.
"""

from importlib import metadata
from pathlib import Path

from packaging.tags import sys_tags
from wheel.wheelfile import WheelFile

import morph
from morph._native.loader import SHIPPED
from morph.errors import MorphError

DISTRIBUTION = "morph_pipeline"
HEADERS = ("Metadata-Version", "Name", "Version", "Provides-Extra", "Requires-Dist")


def write_wheel(folder: Path, platform: str) -> Path:
    """For workers of another platform it has no machine code, and they compile their own."""
    try:
        installed = metadata.distribution(DISTRIBUTION)
    except metadata.PackageNotFoundError:
        raise MorphError(
            "morph must be installed with pip to be sent to workers; or give --sdk_container_image"
        ) from None
    native = next((tag for tag in sys_tags() if tag.platform == platform), None)
    stem, tag = f"{DISTRIBUTION}-{installed.version}", native or "py3-none-any"
    left_out = {"__pycache__"} if native else {"__pycache__", SHIPPED.name}
    package, path = Path(morph.__file__).parent, folder / f"{stem}-{tag}.whl"
    described = [(name, each) for name in HEADERS for each in installed.metadata.get_all(name, ())]
    with WheelFile(path, "w") as wheel:
        for parent, children, names in package.walk(follow_symlinks=True):
            children[:] = sorted(set(children) - left_out)
            for file in (parent / name for name in sorted(names)):
                wheel.write(file, file.relative_to(package.parent).as_posix())
        wheel.writestr(f"{stem}.dist-info/METADATA", "".join(f"{k}: {v}\n" for k, v in described))
        wheel.writestr(
            f"{stem}.dist-info/WHEEL",
            f"Wheel-Version: 1.0\nRoot-Is-Purelib: {str(not native).lower()}\nTag: {tag}\n",
        )
    return path
