# SPDX-License-Identifier: GPL-2.0-or-later
"""Boots real kernels under QEMU, without root, KVM or a guest network."""
