# SPDX-License-Identifier: GPL-2.0-or-later
"""Input that is endless, highly compressed, or just very large."""
import contextlib
import gzip
import itertools
import subprocess
import tarfile

import harness
from sources import HEADER, SLABINFO, SourceCase, slabinfo_line


def tar_header(name, size):
    info = tarfile.TarInfo(name)
    info.size = size
    return info.tobuf(tarfile.GNU_FORMAT)


class Limits(SourceCase):
    def refuse_endless(self, start, block, saying):
        """The test hangs if slabtool does not stop reading."""
        with subprocess.Popen([harness.SLABTOOL, "--from", "-"], stdin=subprocess.PIPE, bufsize=0,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            with contextlib.suppress(BrokenPipeError):
                for data in itertools.chain([start], itertools.repeat(block)):
                    process.stdin.write(data)
            self.assertRegex(process.stderr.read().decode(), saying)
            self.assertEqual(process.wait(), 2)

    def test_endless_text(self):
        self.refuse_endless(b"", bytes(4096), "neither text nor")
        self.refuse_endless(b"", b"x" * 4096, ":1: .*limit of 65536 bytes")
        self.refuse_endless(b"", b"\n" * 4096, "limit of 2000000 lines")
        self.refuse_endless(b"name,bytes\n\"", b"x\n" * 4096, "quote is still open")
        self.refuse_endless(b"slabtool-recording 1\n", b"x" * 4096, "limit of 65536 bytes")

    def test_endless_rows(self):
        self.refuse_endless(b"name,bytes\n", b"a,1\n" * 4096, "limit of 1000000 caches")

    def test_endless_compressed_text(self):
        self.refuse_endless(b"", gzip.compress(b"x" * 2**20), "limit of 65536 bytes")

    def test_members_are_refused_by_their_size(self):
        self.refuse_text(tar_header("proc/slabinfo", 2**28 + 1), "limit of 256 MiB")
        self.refuse_text(tar_header("slab/a/slab_size", 2**20), "limit of 256 KiB")
        self.refuse_text(tar_header("core", 2**40), "limit of 16.0 GiB")

    def test_nesting(self):
        data = SLABINFO.encode()
        for _ in range(7):
            data = tar_header("inner", len(data)) + data + bytes(-len(data) % 512 + 1024)
        self.refuse_text(data, "limit of 6 layers")

    def test_long_name(self):
        self.assertIn("n" * 255, self.table(HEADER + slabinfo_line("n" * 255)))
        self.refuse_text(HEADER + slabinfo_line("n" * 256), "limit of 255 bytes")

    def test_huge_counts(self):
        slabs = 2**29 + 1
        row = self.table(HEADER + slabinfo_line("a", 21 * slabs - 1, 21 * slabs, slabs=slabs))["a"]
        self.assertEqual((int(row["objects"]), int(row["bytes"])), (21 * slabs - 1, slabs * 4096))

    def test_many_caches(self):
        text = HEADER + "".join(slabinfo_line(f"c{i}") for i in range(50000))
        self.assertEqual(len(self.table(text)), 50000)


if __name__ == "__main__":
    harness.main()
