# SPDX-License-Identifier: GPL-2.0-or-later
"""Folders and archives: whole, damaged, and laid out as people and sos do."""
import bz2
import gzip
import io
import lzma
import os
import shutil
import stat
import tarfile
import zipfile

import harness
from captures import capture
from sources import BOOT, KINDS, SLABINFO, SourceCase, alias_kind, listing, slabinfo_line

TABLE, ALIASES = KINDS["slabinfo"], alias_kind("")
FILES = "slab_size object_size order slabs objects aliases".split()
SYSFS_BYTES = sum(int(files["slabs"].split()[0]) * 4096 << int(files["order"])
                  for files in BOOT.attrs.values())


def tar_of(files, links=None, mode="w", form=tarfile.GNU_FORMAT):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode, format=form) as tar:
        for name, content in files.items():
            content = content if isinstance(content, bytes) else content.encode()
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
        for name, target in (links or {}).items():
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, target
            tar.addfile(info)
    return out.getvalue()


def slab_files(top, pad=0):
    return {f"{top}{name}/{file}": (text + "\n").ljust(pad, "\0")
            for name, files in BOOT.attrs.items() for file, text in files.items() if file in FILES}


def slab_links(top):
    return {top + name: target for name, target in BOOT.links.items()}


class TreeCase(SourceCase):
    def unpacked(self):
        """With a few attributes only, as making thousands of files is slow."""
        root = self.write(slab_files("sys/kernel/slab/") | {"proc/slabinfo": SLABINFO})
        for name, target in slab_links("sys/kernel/slab/").items():
            (root / name).symlink_to(target)
        return root, root / "sys/kernel/slab"

    def write(self, files):
        root = self.scratch()
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return root

    def total(self, source="-", **options):
        return sum(int(row["bytes"]) for row in self.rows("-z", "--from", source, **options))

    def saved(self, source="-", **options):
        return self.succeed("snapshot", "-", "--from", source, **options).stdout


class Layouts(TreeCase):
    def test_folder_equals_archive(self):
        root = BOOT.unpack(self.scratch())
        self.check(TABLE, source=root)
        self.check(ALIASES, source=root)
        self.assertEqual(self.saved(root), self.saved(BOOT.path))

    def test_host_facts(self):
        boot = capture("7.3-8cpu2node-load-nomerge")
        lines = self.saved(boot.path).splitlines()
        for line in ("cpus-present 8 recorded", "nodes-online 2 recorded", "config NUMA y",
                     "config SLAB n", "page-size 4096 recorded", "cmdline slab_nomerge",
                     f"release {boot.files['proc/sys/kernel/osrelease'].strip()}",
                     f"memory-slab {boot.meminfo['Slab']}"):
            self.assertIn(line, lines)

    def test_slab_folder_alone(self):
        root, slab = self.unpacked()
        shutil.rmtree(root / "proc")
        for source in root, root / "sys", slab, None:
            source = source or slab.rename(root / "my copy")
            self.check(ALIASES, source=source)
            self.assertEqual(self.total(source), SYSFS_BYTES)
        for top in "", "./", "slab/", "/sys/kernel/slab/", "my copy/":
            with self.subTest(top):
                archive = tar_of(slab_files(top, pad=600), slab_links(top))
                self.check(ALIASES, archive)
                self.assertEqual(self.total(stdin=archive), SYSFS_BYTES)

    def test_sosreport(self):
        for name in "ls_-lt_.sys.kernel.slab", "ls_-alZ_.sys.kernel.slab":
            files = {f"sos-db1/sos_commands/kernel/{name}": listing(),
                     "sos-db1/sos_commands/memory/slabtop_-o": KINDS["slabtop"].text,
                     "sos-db1/sos_commands/kernel/uname_-a": "Linux db1 6.1.0-9 #1 SMP\n",
                     "sos-db1/boot/config-6.1.0-8": "CONFIG_SLUB_TINY=y\n",
                     "sos-db1/boot/config-6.1.0-9": "CONFIG_SLUB=y\n",
                     "sos-db1/proc/1/cmdline": "slab_nomerge",
                     "sos-db1/proc/slabinfo": SLABINFO}
            for source, data in (self.write(files), None), ("-", tar_of(files)):
                self.check(TABLE, data, source)
                self.check(ALIASES, data, source)
                saved = self.saved(source, stdin=data)
                self.assertIn("config SLUB y\n", saved)
                self.assertNotIn("cmdline", saved)

    def test_slabtop_stands_in_for_a_failed_slabinfo(self):
        files = {"proc/slabinfo": "", "sos_commands/memory/slabtop_-o": KINDS["slabtop"].text}
        self.check(KINDS["slabtop"], tar_of(files))
        self.refuse_text(tar_of({"proc/slabinfo": "cat: Permission denied\n"}), "failed capture")

    def test_loose_files(self):
        files = {"slabinfo": SLABINFO, "meminfo": BOOT.files["proc/meminfo"]}
        self.assertIn("memory-slab", self.saved(self.write(files)))
        self.assertIn("memory-slab", self.saved(stdin=tar_of(files)))

    def test_compression(self):
        archive = tar_of({"proc/slabinfo": SLABINFO}, slab_links("sys/kernel/slab/"))
        for compress in (bytes, lambda data: gzip.compress(data, 1), bz2.compress,
                         lambda data: lzma.compress(data, preset=0)):
            self.check(TABLE, compress(archive))
            self.check(TABLE, compress(SLABINFO.encode("utf-16")))

    def test_tar_formats_and_long_names(self):
        for form in tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT:
            for top in "a/", "a" * 70 + "/", "a" * 120 + "/":
                with self.subTest(form=form, top=len(top)):
                    archive = tar_of({top + "proc/slabinfo": SLABINFO}
                                     | slab_files(top + "sys/kernel/slab/"),
                                     slab_links(top + "sys/kernel/slab/"), form=form)
                    self.check(TABLE, archive)
                    self.check(ALIASES, archive)

    def test_zip(self):
        path = self.scratch() / "copy.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in slab_files("slab/").items():
                archive.writestr(name, text)
            for name, target in slab_links("slab/").items():
                info = zipfile.ZipInfo(name)
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
                archive.writestr(info, target)
        self.check(ALIASES, source=path)

    def test_archive_around_one_file(self):
        self.check(TABLE, tar_of({"notes/before.txt": SLABINFO}))
        self.check(TABLE, tar_of({"inner.tar.xz": BOOT.path.read_bytes()}, mode="w:gz"))

    def test_children_of_cgroups_are_not_caches(self):
        files = slab_files("slab/") | {"slab/dentry/cgroup/dentry(7:a.service)/slab_size": "192"}
        files = dict(reversed(files.items()))
        self.assertEqual(len(self.table(tar_of(files, slab_links("slab/")))), len(BOOT.attrs))

    def test_call_sites_from_debugfs(self):
        files = {"sys/kernel/slab/a/store_user": "1\n", "sys/kernel/slab/a/slab_size": "64\n",
                 "sys/kernel/debug/slab/a/alloc_traces": "  7 f+0x1/0x2 age=1\n        g+0x3/0x4\n"}
        for source, data in (self.write(files), None), ("-", tar_of(files)):
            self.assertIn("text alloc_traces         g+0x3/0x4\n", self.saved(source, stdin=data))

    def test_names_in_a_tree_are_exact(self):
        files = {"proc/slabinfo": SLABINFO + slabinfo_line("a\033[31m/b"),
                 "sys/kernel/slab/a\033[31m!b/object_size": "190\n"}
        self.assertEqual(self.table(tar_of(files))["a\\x1b[31m/b"]["object_size"], "190")


class Damage(TreeCase):
    def test_dangling_link_and_stray_files(self):
        root, slab = self.unpacked()
        (slab / "gone").symlink_to(":0009999")
        (slab / "README").write_text("stray")
        (slab / "dentry/object_size").unlink()
        (slab / "dentry/object_size").write_text("Permission denied\n")
        self.check(TABLE, source=root)
        done = self.succeed("--from", root)
        self.assertRegex(done.stderr, "warning.*gone")
        self.assertRegex(done.stderr, "warning.*left out 2 files")

    def test_lost_links_do_not_count_twice(self):
        root, slab = self.unpacked()
        for name in BOOT.links:
            (slab / name).unlink()
        self.check(TABLE, source=root)
        self.assertEqual(self.total(slab), SYSFS_BYTES)
        for name, target in BOOT.links.items():
            shutil.copytree(slab / target, slab / name)
        self.check(TABLE, source=root)
        self.assertEqual(self.total(slab), SYSFS_BYTES)
        self.assertIn("lost its links", self.succeed("--from", slab).stderr)

    def test_archive_that_followed_the_links(self):
        _, slab = self.unpacked()
        out = io.BytesIO()
        with tarfile.open(fileobj=out, mode="w") as tar:
            tar.add(slab, "slab", filter=lambda info: None if info.issym() else info)
            for name, target in BOOT.links.items():
                for file in FILES:
                    info = tarfile.TarInfo(f"slab/{name}/{file}")
                    info.type, info.linkname = tarfile.LNKTYPE, f"slab/{target}/{file}"
                    tar.addfile(info)
        self.assertEqual(self.total(stdin=out.getvalue()), SYSFS_BYTES)

    def test_links_are_not_followed(self):
        outside = self.write({"slabinfo": SLABINFO, "secret": "777\n", "d/slab_size": "777\n"})
        root = self.write({"sys/kernel/slab/a/slab_size": "64\n"})
        (root / "sys/kernel/slab/a/object_size").symlink_to(outside / "secret")
        (root / "sys/kernel/slab/b").symlink_to(outside / "d")
        (root / "proc").symlink_to(outside)
        done = self.succeed("snapshot", "-", "--from", root)
        self.assertNotRegex(done.stdout, "777|dentry")
        self.assertIn("not followed", done.stderr)

    def test_fifo_does_not_block(self):
        root = self.write({"sys/kernel/slab/a/slab_size": "64\n", "proc/meminfo": "Slab: 4 kB\n"})
        os.mkfifo(root / "proc/slabinfo")
        os.mkfifo(root / "sys/kernel/slab/a/order")
        self.assertIn("not a regular file", self.succeed("-z", "--from", root).stderr)

    def test_cut_archive(self):
        data = BOOT.path.read_bytes()
        self.refuse_text(data[:len(data) // 2], "cut short or damaged")
        plain = tar_of(slab_files("slab/"))
        for length in 10240, 10240 + 300, 10240 + 513:
            self.refuse_text(plain[:length], "cut short")
        self.refuse_text(plain[:10240] + b"x" + plain[10241:], "damaged")
        self.refuse_text(gzip.compress(SLABINFO.encode())[:-200], "cut short or damaged")

    def test_two_captures(self):
        self.refuse_text(tar_of({"a/proc/slabinfo": SLABINFO, "b/proc/slabinfo": SLABINFO}),
                         "more than one capture")

    def test_nothing_there(self):
        self.refuse("--from", self.scratch(), saying="no slab caches")
        self.refuse("--from", self.scratch() / "none", saying="none: No such file")
        self.refuse_text(tar_of({"a": "", "xl/workbook.xml": ""}), "save it as CSV")


if __name__ == "__main__":
    harness.main()
