# SPDX-License-Identifier: GPL-2.0-or-later
"""Chooses the modules to load so that a boot shows as many caches as it can."""

import re

from vm.capture import usual_modules
from vm.kernel import Kernel

# Symbols, as they end in a module's string table, through which it creates a cache.
CREATORS = (b"kmem_cache_create\0", b"kmem_cache_create_usercopy\0", b"kmem_cache_create_args\0",
            b"\0proto_register\0", b"\0inet_frags_init\0", b"\0elv_register\0")
# Tests do harm on purpose. The drivers take long to load and create little without hardware.
# l2tp_ip has a cache named L2TP/IP; a link with that name ends every listing of /sys/kernel/slab.
SKIPPED = re.compile(r"test|kunit|lkdtm|l2tp_ip|/sound/"
                     r"|/drivers/(media|staging|iio|net|infiniband/hw|gpu/drm/(amd|xe))/")


def cache_creating_modules(kernel: Kernel) -> list[str]:
    chosen = usual_modules(kernel)
    for name, path in kernel.modules.items():
        if name in chosen or SKIPPED.search(str(path).removeprefix(str(kernel.module_dir))):
            continue
        data = kernel.read_module(name)
        if any(symbol in data for symbol in CREATORS):
            chosen.append(name)
    return chosen
