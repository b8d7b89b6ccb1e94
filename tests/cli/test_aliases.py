# SPDX-License-Identifier: GPL-2.0-or-later
"""slabtool -a, against the links of real boots."""
import json
from collections import defaultdict

from captures import capture, path_of
from harness import FIXTURES, TestCase, main, run
from slab_tree import add_cache

MERGED = "6.12-4cpu-boot-merge-1"


def groups_of(name):
    groups = defaultdict(set)
    for link, target in capture(name).links.items():
        groups[target].add(link)
    return groups


class Aliases(TestCase):
    def lines(self, *words):
        """The text, as pairs of an id and its names."""
        text = self.succeed("--from", path_of(MERGED), *words).stdout
        return [(f[0], set(f[2:])) for f in map(str.split, text.splitlines()) if f]

    def test_every_link_of_each_merged_boot(self):
        paths = sorted((FIXTURES / "captures").glob("*-4cpu-boot-merge.tar.xz"))
        self.assertGreater(len(paths), 2)
        for path in paths:
            rows = self.rows("-a1", "--from", path)
            self.assertEqual({row["name"]: row["cache"] for row in rows},
                             capture(path.name.removesuffix(".tar.xz")).links)

    def test_one_line_a_group_although_ids_differ_only_in_case(self):
        groups = groups_of(MERGED)
        self.assertLess(len({name.lower() for name in groups}), len(groups))
        self.assertCountEqual(self.lines("-a1"), groups.items())
        self.assertCountEqual(self.lines("-a"), [g for g in groups.items() if len(g[1]) > 1])

    def test_a_pattern_shows_the_whole_group(self):
        target = capture(MERGED).links["pid"]
        for pattern in "^pid$", "^PID$", target:
            self.assertEqual(self.lines("-a", pattern), [(target, groups_of(MERGED)[target])])

    def test_every_pattern_counts(self):
        links = capture(MERGED).links
        self.assertCountEqual([line[0] for line in self.lines("-a", "^pid$", "^cred$")],
                              [links["pid"], links["cred"]])

    def test_a_pattern_that_matches_nothing(self):
        done = self.refuse("-a", "--from", path_of(MERGED), "^pid$", "nonesuch",
                           saying="no cache matches 'nonesuch'", status=1)
        self.assertIn(" pid ", done.stdout)

    def test_a_cache_that_is_alone(self):
        done = self.succeed("-a", "--from", path_of(MERGED), "^dentry$")
        self.assertEqual(done.stdout, "")
        self.assertIn("dentry shares its slabs with no other", done.stderr)

    def test_says_why_nothing_is_merged(self):
        nomerge = capture("6.12-4cpu-boot-nomerge-1")
        for source, cause in ((nomerge.path, "slab_nomerge"),
                              (nomerge.unpack(self.scratch()), "slab_nomerge"),
                              (path_of("6.12-4cpu-boot-debugFZPU"), "debug")):
            done = self.succeed("-a", "--from", source)
            self.assertEqual(done.stdout, "")
            self.assertRegex(done.stderr, f"nothing is merged: .*{cause}")
            self.assertRegex(done.stderr, "slabtool predict .*--cmdline slab_merge")

    def test_more_than_500_aliases_and_a_dangling_link(self):
        root = add_cache(self.scratch(), ":0000064", [f"name{n}" for n in range(700)])
        (root / "sys/kernel/slab/stale").symlink_to(":0000128")
        done = self.succeed("-a", "--json", "--from", root)
        self.assertEqual(len(json.loads(done.stdout)["aliases"]), 700)
        self.assertIn("stale", done.stderr)

    def test_names_cannot_drive_the_terminal(self):
        root = add_cache(self.scratch(), ":0000064", ["a\x1b[2J", "b\nc"])
        for option in "-a", "-ai", "-f", "-rf", "-of", "-tf", "-nf", "-Xf":
            done = run(option, "--from", root)
            self.assertIn("a\\x1b[2J", done.stdout, option)
            self.assertNotIn("\x1b", done.stdout + done.stderr, option)

    def test_a_source_without_links(self):
        text = capture(MERGED).files["proc/slabinfo"].encode()
        self.refuse("-a", "--from", "-", stdin=text, saying="has no aliases.*ls -l")


if __name__ == "__main__":
    main()
