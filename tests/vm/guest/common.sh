# SPDX-License-Identifier: GPL-2.0-or-later
# Starts every guest's script. Guests only gather evidence; the host judges it.
# shellcheck shell=dash

# step NAME COMMAND...: keeps the output, the messages and the status of a command.
step() {
	local name=$1
	shift
	"$@" >"$name.out" 2>"$name.err"
	echo $? >"$name.status"
}

# The path passes over the shell's own setpriv, which cannot change users.
as_nobody() {
	/usr/bin/setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# Every name in /sys/kernel/slab, and the fixed attributes of each directory.
sysfs_facts() (
	cd /sys/kernel/slab || exit
	ls -l
	find . -mindepth 1 -maxdepth 1 -type d | sed 's|^\./||; s|.*|&/slab_size\n&/object_size\n&/order|' |
		xargs grep -H .
)

# The kernel's own count of the writes to /sys/kernel/slab/*/*.
writes() {
	awk '$1 == "slab_write" { print $2 }' /sys/kernel/tracing/kprobe_profile
}

count_writes() {
	mount -t tracefs tracefs /sys/kernel/tracing
	echo 'p:slab_write slab_attr_store' >/sys/kernel/tracing/kprobe_events
	echo 1 >/sys/kernel/tracing/events/kprobes/slab_write/enable
}

# First, since whatever follows makes Slab grow.
step meminfo cat /proc/meminfo
step release uname -r
mkdir -p /boot
[ ! -e /config ] || mv /config "/boot/config-$(cat release.out)"
