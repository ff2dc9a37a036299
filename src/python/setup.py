"""Builds the library and its Avro plugin from the checkout, and puts both into the package."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

TOP = Path(__file__).resolve().parents[2]
SOURCES = ["build-aux", "data", "plugin", "po", "src", "tests", "ui"]
PRODUCTS = ["build", ".deps", ".libs", ".dirstamp", "*.la", "*.lo", "*.o"]


def build_library(tree: Path) -> Path:
    """Builds in a copy at `tree`, so that the checkout stays as it is. Returns the libdir."""
    for name in SOURCES:
        shutil.copytree(TOP / name, tree / name, ignore=shutil.ignore_patterns(*PRODUCTS))
    for name in ["autogen.sh", "configure.ac", "Makefile.am"]:
        shutil.copy(TOP / name, tree)

    flags = [f"{name}={os.environ.get(name, '-O2')}" for name in ("CFLAGS", "CXXFLAGS")]
    options = ["--disable-designer", "--disable-kafka", "--disable-dependency-tracking"]
    make = ["make", "plugin_LTLIBRARIES=plugin/avro.la", f"DESTDIR={tree / 'staged'}"]
    for command in (
        ["./autogen.sh"],
        # For a folder that the linker searches anyway, libtool sets no run path.
        ["./configure", "--prefix=/usr", *options, *flags],
        [*make, f"-j{os.cpu_count()}", "plugin/avro.la", "rowmill-net.la"],
        [*make, "install-libLTLIBRARIES", "install-pluginLTLIBRARIES", "install-netLTLIBRARIES"],
    ):
        subprocess.run(command, cwd=tree, check=True)
    return tree / "staged" / "usr" / "lib"


def ask_pkg_config(option: str) -> list[str]:
    answer = subprocess.check_output(["pkg-config", option, "gio-2.0", "json-glib-1.0"], text=True)
    return shlex.split(answer)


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

            headers = [tree, *(tree / "src").iterdir()]
            extension.include_dirs = [str(each) for each in headers]
            extension.extra_compile_args = ["-fvisibility=hidden", *ask_pkg_config("--cflags")]
            extension.extra_objects = [str(libdir / "librowmill.so.0")]
            # The old kind of run path keeps LD_LIBRARY_PATH from bringing another Rowmill.
            run_path = "-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib"
            extension.extra_link_args = [run_path, *ask_pkg_config("--libs")]
            super().build_extension(extension)


setup(
    version=re.findall(r"AC_INIT\(\[\w+\], \[(.*?)\]", (TOP / "configure.ac").read_text())[0],
    ext_modules=[Extension("rowmill._native", sorted(map(str, Path("native").glob("*.c"))))],
    cmdclass={"build_ext": BuildWithLibrary},
    options={"build_ext": {"force": True}},
)
