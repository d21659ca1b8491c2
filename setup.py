"""Compiles the kernels as the package is built, so that its first run is as quick as any other."""

import subprocess
import sys

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        folder = "." if self.editable_mode else self.build_lib
        subprocess.run(
            [sys.executable, "-B", "-m", "morph.pipelines.warm_up"], cwd=folder, check=True
        )


class WithMachineCode(Distribution):
    def has_ext_modules(self) -> bool:
        return True  # tags the wheel for this Python and platform, as its kernels are


setup(cmdclass={"build_py": BuildWithKernels}, distclass=WithMachineCode)
