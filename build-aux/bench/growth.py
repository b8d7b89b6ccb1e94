# SPDX-License-Identifier: GPL-2.0-or-later
"""How much a report makes the kernel's own Slab grow. That needs cold caches, so a guest."""

import statistics
from pathlib import Path

from vm.capture import usual_modules
from vm.guest import Guest, boot
from vm.host import RigError
from vm.kernel import Kernel

COMMANDS = ("slabtool -a", "slabinfo -a", "slabtool", "slabinfo")
ROUNDS = 5

# Dentries and inodes are freed after an RCU grace period, hence the pauses.
SCRIPT = """
slab() { awk '$1 == "Slab:" { print $2 }' /proc/meminfo; }
measure() {
    for pass in 1 2 3; do
        echo 2 >/proc/sys/vm/drop_caches
        sleep 1
    done
    before=$(slab)
    "$@" >/dev/null || exit
    echo "$*: $(($(slab) - before))" >>growth
}
"""


def slab_growth(kernel: Kernel, slabtool: Path, slabinfo: Path) -> dict[str, float]:
    """The median growth in KiB that each of COMMANDS causes."""
    script = SCRIPT + "".join(f"measure {command}\n" for command in COMMANDS) * ROUNDS
    result = boot(Guest(kernel, script, "slab_merge", cpus=2, modules=usual_modules(kernel),
                        programs=[slabtool, slabinfo]))
    if result.status:
        raise RigError(f"the guest's script failed:\n{result.output}")
    samples = [line.split(": ") for line in result.read("growth").decode().splitlines()]
    return {command: statistics.median(float(kib) for name, kib in samples if name == command)
            for command in COMMANDS}
