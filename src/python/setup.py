"""Builds the library and its Avro modules from the checkout, and puts them into the package."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

TOP = Path(__file__).resolve().parents[2]
SOURCES = ["build-aux", "data", "plugin", "po", "src", "tests", "ui"]
MODULES = ["plugin/avro.la", "plugin/avro-output.la"]
INSTALLED = ["libLTLIBRARIES", "pluginLTLIBRARIES", "netLTLIBRARIES", "dist_pluginDATA"]
NATIVE = sorted(map(str, Path("native").glob("*.c")))
PRODUCTS = ["build", ".deps", ".libs", ".dirstamp", "*.la", "*.lo", "*.o"]


def build_library(tree: Path) -> Path:
    """Builds in a copy at `tree`, so that the checkout stays as it is. Returns the libdir."""
    for name in SOURCES:
        shutil.copytree(TOP / name, tree / name, ignore=shutil.ignore_patterns(*PRODUCTS))
    for name in ["autogen.sh", "configure.ac", "Makefile.am"]:
        shutil.copy(TOP / name, tree)

    flags = [f"{name}={os.environ.get(name, '-O2')}" for name in ("CFLAGS", "CXXFLAGS")]
    options = ["--disable-designer", "--disable-kafka", "--disable-dependency-tracking"]
    make = ["make", f"plugin_LTLIBRARIES={' '.join(MODULES)}", f"DESTDIR={tree / 'staged'}"]
    for command in (
        ["./autogen.sh"],
        # For a folder that the linker searches anyway, libtool sets no run path.
        ["./configure", "--prefix=/usr", *options, *flags],
        [*make, f"-j{os.cpu_count()}", *MODULES, "rowmill-net.la"],
        [*make, *(f"install-{each}" for each in INSTALLED)],
    ):
        subprocess.run(command, cwd=tree, check=True)
    return tree / "staged" / "usr" / "lib"


class BuildWithLibrary(build_ext):
    def build_extension(self, extension: Extension) -> None:
        target = Path(self.get_ext_fullpath(extension.name)).parent / "lib"
        with tempfile.TemporaryDirectory() as folder:
            tree = Path(folder)
            libdir = build_library(tree)

            # The library finds its modules in the folder `rowmill` beside it.
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree(
                libdir / "rowmill", target / "rowmill", ignore=shutil.ignore_patterns("*.la")
            )
            shutil.copy(libdir / "librowmill.so.0", target)

            extension.include_dirs = [str(tree / "src" / each) for each in ("engine", "arrow")]
            extension.extra_compile_args = ["-fvisibility=hidden"]
            extension.extra_objects = [str(libdir / "librowmill.so.0")]
            # The old kind of run path keeps LD_LIBRARY_PATH from bringing another Rowmill.
            extension.extra_link_args = ["-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib"]
            super().build_extension(extension)


setup(
    version=re.findall(r"AC_INIT\(\[\w+\], \[(.*?)\]", (TOP / "configure.ac").read_text())[0],
    ext_modules=[Extension("rowmill._native", NATIVE, py_limited_api=True)],
    cmdclass={"build_ext": BuildWithLibrary},
    options={"build_ext": {"force": True}, "bdist_wheel": {"py_limited_api": "cp310"}},
)
