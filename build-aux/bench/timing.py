# SPDX-License-Identifier: GPL-2.0-or-later
"""The time and memory that a command takes."""

import os
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from vm.host import RigError, find_program

MIN_ROUNDS = 5


@dataclass
class Command:
    words: list[str | Path]
    variables: Mapping[str, str] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        return {"PATH": os.environ["PATH"], "LC_ALL": "C", **self.variables}

    def output(self) -> str:
        """Runs it once. A command that fails would be timed as a fast one."""
        done = subprocess.run(self.words, env=self.environment(), capture_output=True, text=True,
                              errors="replace", stdin=subprocess.DEVNULL)
        if done.returncode:
            raise RigError(f"{' '.join(map(str, self.words))} failed: {done.stderr.strip()}")
        return done.stdout

    def milliseconds(self, wall: bool) -> float:
        """Elapsed time, or else the CPU time of the process and its children."""
        quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
        environment = self.environment()
        start = time.perf_counter()
        pid = os.posix_spawn(self.words[0], tuple(self.words), environment, file_actions=quiet)
        _, status, usage = os.wait4(pid, 0)
        elapsed = time.perf_counter() - start
        if status:
            raise RigError(f"{self.words[0]} failed while it was timed")
        return 1000 * float(elapsed if wall else usage.ru_utime + usage.ru_stime)

    def peak_kib(self) -> float:
        """By GNU time: a child of this process would start from Python's own peak."""
        done = subprocess.run([find_program("time"), "-f", "%M", *self.words], check=True,
                              env=self.environment(), stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True)
        return float(done.stderr.split()[-1])


@dataclass
class Race:
    seconds: float
    # On a busy machine elapsed time flatters the shorter command, which is seldom preempted.
    wall: bool

    def run(self, ours: Command, theirs: Command) -> tuple[float, float]:
        """The least time of each. They take turns, so other load falls on both."""
        ours.output()
        theirs.output()
        end = time.monotonic() + self.seconds
        rounds: list[tuple[float, float]] = []
        while len(rounds) < MIN_ROUNDS or time.monotonic() < end:
            rounds.append((ours.milliseconds(self.wall), theirs.milliseconds(self.wall)))
        return min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)
