# SPDX-License-Identifier: GPL-2.0-or-later
"""The parts of the QEMU rig that need neither QEMU nor the network."""
import lzma
import shutil
import subprocess
import sys

import harness

sys.path.insert(0, str(harness.ROOT / "build-aux"))
from vm.debian import version_key  # noqa: E402
from vm.guest import Guest, machine_options  # noqa: E402
from vm.host import RigError  # noqa: E402
from vm.initramfs import Initramfs  # noqa: E402
from vm.kernel import Kernel  # noqa: E402


class Rig(harness.TestCase):
    def kernel(self):
        """Laid out as Debian's packages are from 7.3, with three modules."""
        root = self.scratch()
        release = root / "usr/lib/modules/7.3.4-amd64"
        (release / "kernel").mkdir(parents=True)
        (release / "vmlinuz").touch()
        (release / "kernel/dm-mod.ko").write_bytes(b"\0depends=\0")
        (release / "kernel/dm-log.ko.xz").write_bytes(lzma.compress(b"\0depends=dm-mod\0"))
        (release / "kernel/mirror.ko").write_bytes(b"\0depends=dm-log,dm-mod\0")
        return Kernel.from_packages(root)

    def test_modules_come_after_those_they_need(self):
        modules = self.kernel().with_dependencies(["mirror"])
        self.assertEqual(list(modules), ["dm_mod", "dm_log", "mirror"])
        self.assertEqual(modules["dm_log"], b"\0depends=dm-mod\0")
        with self.assertRaisesRegex(RigError, "has no module zfs"):
            self.kernel().with_dependencies(["zfs"])

    def test_versions_sort_by_number(self):
        ordered = ["6.1.176-1", "6.12.95-1~bpo12+1", "6.12.107-1", "7.3~rc7-1~exp1", "7.3.4-1"]
        self.assertEqual(sorted(reversed(ordered), key=version_key), ordered)

    def test_nodes_share_cpus_and_memory(self):
        options = machine_options(Guest(self.kernel(), "", cpus=8, nodes=2))
        self.assertIn("node,nodeid=1,cpus=4-7,memdev=ram1", options)
        self.assertIn("memory-backend-ram,id=ram1,size=1024M", options)
        with self.assertRaisesRegex(RigError, "3 CPUs evenly over 2 nodes"):
            machine_options(Guest(self.kernel(), "", cpus=3, nodes=2))

    def test_cpio_reads_the_initramfs(self):
        if not shutil.which("cpio"):
            self.skipTest("needs cpio")
        folder = self.scratch()
        with open(folder / "image", "wb") as out:
            image = Initramfs(out)
            image.add_file("/etc/deep/odd", b"12345", 0o600)
            image.add_file("/etc/next", b"6")
            image.finish()
        subprocess.run(["cpio", "-i", "--quiet", "-F", "image"], cwd=folder, check=True)
        self.assertEqual((folder / "etc/deep/odd").read_bytes(), b"12345")
        self.assertEqual((folder / "etc/deep/odd").stat().st_mode & 0o777, 0o600)
        self.assertEqual((folder / "etc/next").read_bytes(), b"6")


if __name__ == "__main__":
    harness.main()
