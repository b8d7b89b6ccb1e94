#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs in a guest: a fixed amount of file, process and socket work on every CPU.
# Usage: busy.sh [mount | work | clean]...; the default is "mount work".
# Needs stress-ng, mkfs.ext4, mkfs.xfs, mkfs.btrfs, and the modules that a capture usually loads.
set -e

file_systems="ext4 xfs btrfs"
files_each=150 # for each CPU and file system

do_mount() {
	ip link set lo up
	for fs in $file_systems; do
		truncate -s 320M "/tmp/$fs.img" # XFS takes no less than 300 MiB; the file is sparse
	done
	mkfs.ext4 -q /tmp/ext4.img
	mkfs.xfs -q /tmp/xfs.img
	mkfs.btrfs -q /tmp/btrfs.img
	for fs in $file_systems; do
		mkdir "/mnt/$fs"
		mount -t "$fs" -o loop "/tmp/$fs.img" "/mnt/$fs"
	done
}

# The first files are removed again, so that slabs are left partly used, as on a real machine.
on_cpu() {
	for fs in $file_systems; do
		mkdir "/mnt/$fs/cpu$1"
		for n in $(seq "$files_each"); do
			echo "$n" >"/mnt/$fs/cpu$1/$n"
		done
		rm "/mnt/$fs/cpu$1"/*[147]
	done
	stress-ng --quiet --temp-path "/mnt/xfs/cpu$1" \
		--fork 1 --fork-ops 10 --pthread 1 --pthread-ops 10 --pthread-max 10 \
		--pipe 1 --pipe-ops 100 --eventfd 1 --eventfd-ops 50 \
		--udp 1 --udp-ops 100 --udp-port $((7000 + $1)) \
		--sockmany 1 --sockmany-ops 20 --sockmany-port $((8000 + $1)) \
		--mmap 1 --mmap-ops 1 --mmap-bytes 256k --dentry 1 --dentry-ops 50 \
		--flock 1 --flock-ops 10 --sigq 1 --sigq-ops 50 --mq 1 --mq-ops 50
}

do_work() {
	workers=
	for cpu in $(seq 0 $(($(nproc) - 1))); do
		taskset -c "$cpu" sh "$0" "cpu$cpu" &
		workers="$workers $!"
	done
	for worker in $workers; do
		wait "$worker"
	done
	sync
}

do_clean() {
	rm -rf /mnt/*/cpu*
	sync
}

[ $# -gt 0 ] || set -- mount work
for step; do
	case $step in
	mount) do_mount ;;
	work) do_work ;;
	clean) do_clean ;;
	cpu*) on_cpu "${step#cpu}" ;;
	*) echo "$0: no step $step" >&2 && exit 2 ;;
	esac
done
