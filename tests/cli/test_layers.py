# SPDX-License-Identifier: GPL-2.0-or-later
"""The folders of src/ depend on each other only as docs/architecture.md says."""
import re

import harness

SOURCES = sorted((harness.ROOT / "src").glob("*/*.[ch]"))


def documented_uses():
    text = (harness.ROOT / "docs/architecture.md").read_text()
    return {folder: set(re.findall(r"\w+", uses)) | {folder, "util"}
            for folder, uses in re.findall(r"^\| `(\w+)/` \|.*\|(.*)\|$", text, re.M)}


class Layers(harness.TestCase):
    def test_includes_follow_the_table(self):
        uses = documented_uses()
        self.assertEqual(set(uses), {path.parent.name for path in SOURCES})
        for path in SOURCES:
            allowed = uses[path.parent.name]
            included = set(re.findall(r'#include "(\w+)/', path.read_text()))
            self.assertEqual(set() if "all" in allowed else included - allowed, set(), path)

    def test_only_cli_exits_or_writes_to_stderr(self):
        for path in SOURCES:
            if path.parent.name != "cli":
                code = re.sub(r'(?s)/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", path.read_text())
                self.assertNotRegex(code, r"\bexit\(|\bstderr\b|\bperror\(", path)

    def test_only_the_rules_table_names_a_series(self):
        for path in SOURCES:
            if path.parent.name in ("model", "analysis") and path.stem != "rules":
                self.assertNotRegex(path.read_text(), r"KVER\(\d", path)


if __name__ == "__main__":
    harness.main()
