# SPDX-License-Identifier: GPL-2.0-or-later
"""A small machine's slab files, as a folder that a test changes or as a recording."""
import os
from dataclasses import dataclass

PAGE = 4096
HEADER = ("slabinfo - version: 2.1\n"
          "# name <active_objs> <num_objs> <objsize> <objperslab> <pagesperslab>"
          " : tunables <limit> <batchcount> <sharedfactor>"
          " : slabdata <active_slabs> <num_slabs> <sharedavail>\n")


@dataclass
class Cache:
    name: str
    size: int
    slabs: int
    objects: int
    aliases: tuple = ()  # besides its name; any make it a merged cache
    pages: int = 1

    @property
    def per_slab(self):
        return self.pages * PAGE // self.size

    @property
    def directory(self):
        return f":{self.size:07}" if self.aliases else self.name

    def row(self):
        return (f"{self.name} {self.objects} {self.slabs * self.per_slab} {self.size}"
                f" {self.per_slab} {self.pages} : tunables 0 0 0"
                f" : slabdata {self.slabs} {self.slabs} 0\n")


def usual_caches():
    """1 MiB, 512 KiB, 256 KiB and 64 KiB."""
    return [Cache("walnut", 256, 256, 4096),
            Cache("pear", 128, 128, 1024, ("quince", "medlar")),
            Cache("apple", 512, 32, 384, pages=2),
            Cache("fig", 64, 16, 1000)]


def replace(path, text):
    """So that a reader never sees half of the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name("new").write_bytes(text.encode(errors="surrogateescape"))
    os.replace(path.with_name("new"), path)


class FakeHost:
    def __init__(self, root, caches=None, sysfs=True):
        self.root, self.sysfs = root, sysfs
        self.caches = usual_caches() if caches is None else caches  # newest first
        replace(root / "proc/meminfo", "MemTotal: 102400 kB\nSlab: 5120 kB\n"
                                       "SReclaimable: 3072 kB\nSUnreclaim: 2048 kB\n")
        self.write()

    def __getitem__(self, name):
        return next(cache for cache in self.caches if cache.name == name)

    def write(self):
        slab = self.root / "sys/kernel/slab"
        for cache in self.caches if self.sysfs else ():
            (slab / cache.directory).mkdir(parents=True, exist_ok=True)
            for name in (cache.name, *cache.aliases) if cache.aliases else ():
                if not (slab / name).is_symlink():
                    (slab / name).symlink_to(cache.directory)
        replace(self.root / "proc/slabinfo", HEADER + "".join(map(Cache.row, self.caches)))


def recording(walnut_slabs, seconds=2):
    """The usual caches, a sample every so many seconds, where walnut has these numbers of slabs."""
    caches = usual_caches()
    lines = ["slabtool-recording 1", f"fact page-size {PAGE} recorded", "traits rows"]
    lines += [f"cache {c.name} {c.size} {c.per_slab} {c.pages}" for c in caches]
    for number, slabs in enumerate(walnut_slabs):
        caches[0].slabs = slabs
        lines += [f"count {i} {c.objects} {c.slabs * c.per_slab} {c.slabs} {c.slabs}"
                  for i, c in enumerate(caches)]
        lines += [f"memory {100 << 20} {(1024 + slabs) * PAGE} 0 {(1024 + slabs) * PAGE}",
                  f"sample {1000 * (1_700_000_000 + number * seconds)} plain"]
    return "".join(line + "\n" for line in lines)
