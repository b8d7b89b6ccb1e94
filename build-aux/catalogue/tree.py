# SPDX-License-Identifier: GPL-2.0-or-later
"""A kernel source tree, searched by word and parsed on demand."""

import re
import subprocess
from pathlib import Path

from vm.host import RigError, find_program

from .ctext import File

# Not kernel code, except asic_reg, which is a third of the tree and only register numbers.
SKIPPED_FOLDERS = ("tools", "scripts", "samples", "Documentation", "asic_reg")
# The allocator itself, whose caches the model knows by rule, and self-tests.
SKIPPED_FILES = re.compile(r"mm/sl[aou]b|include/linux/slab\.h|.*([/_]tests?[/_.]|kunit)")


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._files: dict[str, File] = {}
        self._searches: dict[str, list[File]] = {}

    def file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = File(path, (self.root / path).read_text(errors="replace"))
        return self._files[path]

    def files_with(self, text: str) -> list[File]:
        """The C files that hold any of the lines of `text`."""
        if text not in self._searches:
            found = subprocess.run(
                [find_program("grep"), "-rlF", "--include=*.[ch]",
                 *(f"--exclude-dir={folder}" for folder in SKIPPED_FOLDERS), "-e", text],
                cwd=self.root, capture_output=True, text=True, env={"LC_ALL": "C"})
            if found.returncode > 1:
                raise RigError(f"cannot search {self.root}: {found.stderr.strip()}")
            self._searches[text] = [self.file(path) for path in sorted(found.stdout.splitlines())
                                    if not SKIPPED_FILES.match(path)]
        return self._searches[text]

    def headers(self, file: File) -> list[File]:
        """The headers that a file includes directly."""
        folders = (Path(file.path).parent, Path("include"))
        paths = (folder / name for name in file.includes for folder in folders)
        return [self.file(str(path)) for path in paths if (self.root / path).is_file()]
