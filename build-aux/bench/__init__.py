# SPDX-License-Identifier: GPL-2.0-or-later
"""Measures slabtool beside slabinfo, slabtop and tar."""
