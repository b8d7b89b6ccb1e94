#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Measures slabtool beside slabinfo, slabtop and tar, and holds each ratio against its target.

Exit status: 0 if all targets hold, 1 if one does not, 2 if something could not be measured.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.timing import Race
from bench.works import Bench, Figure
from vm.debian import Archive
from vm.host import RigError, default_cache

PARTS = ("live", "folder", "large", "archive", "growth")
LINE = "{:<27}{:>13}  {:<12}{:>13}{:>7}{:>8}  {}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slabtool", type=Path, required=True)
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all; may repeat")
    parser.add_argument("--seconds", type=float, default=5, help="for each pair (default: 5)")
    parser.add_argument("--wall", action="store_true", help="elapsed time instead of CPU time")
    parser.add_argument("--slabinfo-source", type=Path, metavar="FILE",
                        help="the kernel's slabinfo.c (default: from Debian's source package)")
    parser.add_argument("--series", default="6.12",
                        help="of that package, and of the guest's kernel (default: 6.12)")
    parser.add_argument("--suite", action="append", default=[],
                        help="a Debian suite to fetch from (default: those that apt knows)")
    parser.add_argument("--cache", type=Path, default=default_cache(), help="for the packages")
    return parser.parse_args()


def find_slabinfo(tree: Path) -> Path:
    """It is in tools/vm up to Linux 6.2, then in tools/mm."""
    for path in tree.glob("tools/[vm]m/slabinfo.c"):
        return path
    raise RigError(f"{tree} has no slabinfo.c")


def show(figure: Figure) -> None:
    digits = 2 if figure.unit == "ms" else 0
    print(LINE.format(figure.work, f"{figure.ours:.{digits}f} {figure.unit}", figure.peer,
                      f"{figure.theirs:.{digits}f} {figure.unit}",
                      f"{figure.ours / figure.theirs:.3f}", f"{figure.limit:.3f}",
                      "holds" if figure.holds else "MISSED"), flush=True)


def measure(bench: Bench, part: str, archive: Archive, series: str) -> Iterator[Figure]:
    if part == "growth":
        return bench.growth(archive.kernel(series))
    return {"live": bench.live, "folder": bench.folder, "large": bench.large,
            "archive": bench.archive}[part]()


def run_all(args: argparse.Namespace, scratch: Path) -> int:
    archive = Archive(args.cache, args.suite)
    source = args.slabinfo_source or find_slabinfo(archive.source(args.series))
    bench = Bench(args.slabtool.resolve(), source, scratch, Race(args.seconds, args.wall))
    status = 0
    print(LINE.format("Work", "slabtool", "Peer", "", "Ratio", "Target", "").rstrip())
    for part in args.part or PARTS:
        try:
            for figure in measure(bench, part, archive, args.series):
                show(figure)
                status = max(status, int(not figure.holds))
        except RigError as error:
            print(f"{part}: not measured: {error}", file=sys.stderr)
            status = 2
    return status


def main() -> int:
    args = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="slabtool-bench-") as scratch:
            return run_all(args, Path(scratch))
    except RigError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
