# SPDX-License-Identifier: GPL-2.0-or-later
"""slabtool why, against the links and attributes of real boots."""
import shutil

import harness
from captures import capture

MERGED = capture("6.12-4cpu-boot-merge-1")


def neighbours(source, name):
    return sorted(other for other, group in source.links.items()
                  if group == source.links[name] and other != name)


class Why(harness.TestCase):
    def why(self, source, *words):
        return {row["name"]: row for row in self.rows("why", "--from", source.path, *words)}

    def test_group_founder_bytes_and_neighbours(self):
        row = self.why(MERGED, "eventpoll_epi")["eventpoll_epi"]
        real = next(row for row in MERGED.rows
                    if MERGED.links.get(row.name) == MERGED.links["eventpoll_epi"])
        self.assertEqual(
            (row["group"], row["founder"], int(row["bytes"]), row["basis"]),
            (MERGED.links["eventpoll_epi"], real.name, real.slabs * real.pages * 4096, "measured"))
        self.assertEqual(row["neighbours"].split(), neighbours(MERGED, "eventpoll_epi"))

    def test_each_reason_for_being_alone(self):
        for boot, name, reason in (
                ("6.12-4cpu-boot-merge-1", "shmem_inode_cache", "constructor"),
                ("6.12-4cpu-boot-merge-1", "dentry", "usercopy"),
                ("6.12-4cpu-boot-merge-1", "filp", "RCU"),
                ("6.12-4cpu-boot-merge-1", "kernfs_node_cache", "alone only for now"),
                ("6.12-4cpu-boot-debugsome", "pid", r"debugged \(U\)"),
                ("6.12-4cpu-boot-nomerge-1", "pid", r"merging is off \(slab_nomerge\)"),
                ("6.18-4cpu-boot-merge", "maple_node", "sheaves")):
            row = self.why(capture(boot), name)[name]
            self.assertRegex(row["reason"], reason)
            self.assertEqual(row["shares"], "0")

    def test_an_id_stands_for_its_founder(self):
        self.assertEqual(list(self.why(MERGED, MERGED.links["cred"])), ["cred"])

    def test_an_unknown_name_gets_suggestions_and_the_others_an_answer(self):
        done = self.refuse("why", "--from", MERGED.path, "cred_jar", "pid", "dentyr", status=1,
                           saying=r"(?s)cred_jar; did you mean cred\?.*did you mean dentry")
        self.assertIn("pid shares slabs", done.stdout)
        self.refuse("why", "--from", MERGED.path, saying="needs the name")

    def test_check(self):
        for words, status in ((["dentry"], 0), (["dentry", "cred"], 1),
                              (["cred", "--cmdline", "slab_nomerge"], 0)):
            done = harness.run("why", "--check", "--from", MERGED.path, *words)
            self.assertEqual(done.returncode, status, words)

    def test_a_neighbour_without_a_link_still_fails_the_check(self):
        root = MERGED.unpack(self.scratch())
        (root / "sys/kernel/slab/kernfs_node_cache/aliases").write_text("1\n")
        done = harness.run("why", "--check", "--from", root, "kernfs_node_cache")
        self.assertEqual(done.returncode, 1)
        self.assertIn("1 cache that sysfs has no link for", done.stdout)

    def test_a_cache_that_sysfs_lacks_cannot_pass_the_check(self):
        root = MERGED.unpack(self.scratch())
        slab = root / "sys/kernel/slab"
        shutil.rmtree(slab / MERGED.links["cred"])
        for name in "cred", *neighbours(MERGED, "cred"):
            (slab / name).unlink()
        done = self.refuse("why", "--check", "--from", root, "cred", saying="cannot check cred")
        self.assertIn("cred may share its slabs", done.stdout)
        row, = self.rows("why", "--from", root, "cred")
        self.assertEqual((row["shares"], row["names"], row["confidence"]), ("", "", "unknown"))
        self.assertEqual(harness.run("why", "--check", "--from", root, "cred", "pid").returncode, 1)
        self.succeed("why", "--check", "--from", root, "--cmdline", "slab_nomerge", "cred")

    def test_a_target_is_predicted(self):
        row = self.why(capture("6.12-4cpu-boot-nomerge-1"), "cred", "--cmdline", "")["cred"]
        self.assertEqual(row["neighbours"].split(), neighbours(MERGED, "cred"))
        self.assertEqual(row["basis"], "predicted")

    def test_the_parameter_suits_the_kernel_and_parts_just_those_caches(self):
        for boot, pattern in (("5.10-4cpu-boot-merge", "slub_debug=[PZU],pid,fs_cache"),
                              ("6.12-4cpu-boot-merge-1", "slab_debug=[PZU],pid,fs_cache"),
                              ("7.3-4cpu-boot-merge", "slab_debug=[FPZU],pid,fs_cache")):
            source = capture(boot)
            parameter = self.why(source, "pid", "dentry", "fs_cache")["pid"]["parameter"]
            self.assertRegex(parameter, f"^{pattern}$")
            rows = self.rows("predict", "--from", source.path, "--append", parameter)
            self.assertEqual({row["name"] for row in rows if row["group"][0] != ":"},
                             {"pid", "fs_cache"} | set(source.cache_of) - set(source.links))

    def test_the_parameter_keeps_the_debugging_that_is_there(self):
        row = self.why(capture("6.12-4cpu-boot-debugsome"), "cred")["cred"]
        self.assertRegex(row["parameter"], r",cred;Z,dentry,kmalloc-\*;U,pid,maple_node$")

    def test_the_parameter_follows_the_config(self):
        for option, expected in (("FAILSLAB=y", "slab_debug=A,cred"),
                                 ("SLUB_DEBUG=n", "slab_nomerge")):
            row = self.why(MERGED, "cred", "--set", option)["cred"]
            self.assertEqual(row["parameter"], expected)


if __name__ == "__main__":
    harness.main()
