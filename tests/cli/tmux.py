# SPDX-License-Identifier: GPL-2.0-or-later
"""A real terminal for tests: a shell in a tmux server of its own."""
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from harness import SLABTOOL

PATIENCE = 60  # seconds before a screen that never comes fails the test


class Terminal:
    def __init__(self, case, width=80, height=24):
        if not shutil.which("tmux"):
            case.skipTest("tmux is not installed")
        self.case, self.folder = case, case.scratch()
        self.environment = {key: value for key, value in os.environ.items()
                            if key not in ("TMUX", "NO_COLOR", "LINES", "COLUMNS", "ENV")}
        # LeakSanitizer spins for ever if the terminal hangs up during its check at exit.
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        self.environment |= {"LC_ALL": "C.UTF-8", "PS1": "ready> ", "TZ": "UTC",
                             "SHELL": "/bin/sh", "TMUX_TMPDIR": str(self.folder)}
        self.tmux("new-session", "-d", "-x", width, "-y", height, "-c", self.folder, "sh -i")
        case.addCleanup(self.tmux, "kill-server", check=False)
        self.expect("ready>")
        self.modes_before = self.modes()

    def tmux(self, *words, check=True):
        return subprocess.run(["tmux", "-u", "-L", "slabtool", "-f", os.devnull, *map(str, words)],
                              env=self.environment, capture_output=True, encoding="utf-8",
                              check=check).stdout

    def ask(self, variable):
        return self.tmux("display-message", "-p", "#{" + variable + "}").strip()

    def start(self, *words, before=""):
        """Runs slabtool top from the shell, after the shell words in `before`."""
        command = shlex.join([SLABTOOL, "top", *map(str, words)])
        (self.folder / "run").write_text(f"echo $$ >pid\nexport TERM=screen\n{before} {command}\n"
                                         if before.endswith("|") else
                                         f"echo $$ >pid\nexec env TERM=screen {before} {command}\n")
        self.press("sh run", "Enter")
        return self

    def pid(self):
        return int(Path(self.folder / "pid").read_text())

    def press(self, *keys):
        for key in keys:
            self.tmux("send-keys", "--", key)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def screen(self, styled=False):
        return self.tmux("capture-pane", "-p", *["-e"] * styled)

    def until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            if time.monotonic() > deadline:
                self.case.fail(f"never saw {what} in:\n{self.screen()}")
            time.sleep(0.02)
        return result

    def expect(self, pattern, styled=False):
        """Waits until the screen matches, and returns the match."""
        return self.until(lambda: re.search(pattern, self.screen(styled), re.M), pattern)

    def expect_gone(self, pattern):
        self.until(lambda: not re.search(pattern, self.screen(), re.M), f"the end of {pattern}")

    def modes(self):
        """The settings of the line, and those that escape sequences change."""
        with open(os.open(self.ask("pane_tty"), os.O_RDONLY | os.O_NOCTTY)) as tty:
            line = subprocess.run(["stty", "-g"], stdin=tty, capture_output=True, check=True)
        return [line.stdout, *map(self.ask, ("alternate_on", "cursor_flag", "keypad_cursor_flag"))]

    def expect_shell(self, status):
        """The program has stopped or ended with this status, and left the terminal as it was."""
        self.expect(r"ready>\s*\Z")
        self.until(lambda: self.modes() == self.modes_before, "the terminal's old modes")
        self.press("echo status $?", "Enter")
        self.case.assertEqual(int(self.expect(r"^status (\d+)\s+ready>\s*\Z")[1]), status)
