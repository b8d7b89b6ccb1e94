# SPDX-License-Identifier: GPL-2.0-or-later
"""What a guest brought back. The kernel's own files are parsed here, without slabtool."""
import csv
import functools
import io
import re
from collections import namedtuple

PAGE_SIZE = 4096  # guests are x86-64

Step = namedtuple("Step", "status out err")
Layout = namedtuple("Layout", "neighbours slab_size order")


def parse_slabinfo(text):
    """The rows of /proc/slabinfo by name, under the keys of slabtool's CSV."""
    rows = {}
    for name, *fields in map(str.split, text.splitlines()[2:]):
        rows[name] = dict(zip(("objects", "total_objects", "slab_size"), map(int, fields[:3])),
                          slabs=int(fields[13]),
                          bytes=int(fields[13]) * int(fields[4]) * PAGE_SIZE)
    return rows


class Evidence:
    def __init__(self, result):
        self.result = result

    def file(self, name):
        return self.result.read(name).decode()

    def step(self, name):
        return Step(int(self.file(f"{name}.status")), self.file(f"{name}.out"),
                    self.file(f"{name}.err"))

    def output(self, name):
        """Of a step that must have succeeded."""
        step = self.step(name)
        if step.status:
            raise AssertionError(f"the guest's step {name} ended with {step.status}:\n{step.err}")
        return step.out

    def rows(self, name):
        return list(csv.DictReader(io.StringIO(self.output(name))))

    def by_name(self, name):
        return {row["name"]: row for row in self.rows(name)}

    def aliases(self, name):
        """Name to directory, from the CSV of -a."""
        return {row["name"]: row["cache"] for row in self.rows(name)}

    def slabinfo(self, name):
        return parse_slabinfo(self.output(name))

    def memory(self, field):
        """Bytes, at the start of the boot."""
        return 1024 * int(re.search(rf"^{field}: +(\d+) kB", self.output("meminfo"), re.M)[1])

    @functools.cached_property
    def links(self):
        return dict(re.findall(r"^l.* (\S+) -> (\S+)$", self.output("sysfs"), re.M))

    @functools.cached_property
    def attrs(self):
        found = {}
        for folder, key, value in re.findall(r"^(\S+)/(\w+):(\d+)$", self.output("sysfs"), re.M):
            found.setdefault(folder, {})[key] = int(value)
        return found

    @functools.cached_property
    def cache_of(self):
        """Every name's directory."""
        return {name: name for name in self.attrs if name[0] != ":"} | self.links
