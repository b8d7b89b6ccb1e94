# SPDX-License-Identifier: GPL-2.0-or-later
# The reports on the live kernel, as root and not, and those of their peers.
# shellcheck shell=dash

count_writes
step aliases slabtool -a1 --csv
step aliases-text slabtool -a
step aliases-nobody as_nobody slabtool -a1 --csv
step table-nobody as_nobody slabtool
step top-nobody as_nobody slabtool top -o
step why-check slabtool why --check pid
step loader env LD_DEBUG=libs slabtool top -o

step slabinfo-before cat /proc/slabinfo
step table slabtool -z --csv
step slabinfo-after cat /proc/slabinfo
step batches slabtool top --count 2 --delay 0.1 --csv

if command -v slabinfo >/dev/null; then
	step peer-aliases slabinfo -ai
	step own-aliases slabtool -ai
	step peer-table-before slabinfo
	step own-table slabtool
	step peer-table-after slabinfo
fi

# Counts never stand still, so for exact comparisons every reader gets the same copy of them.
cat /proc/slabinfo >frozen
mount -o bind frozen /proc/slabinfo
step frozen-table slabtool -z --csv
step frozen-top slabtool top -o --csv
step frozen-slabtop slabtop -o
step frozen-predict slabtool predict --csv --append slub_nomerge
step snapshot slabtool snapshot saved
umount /proc/slabinfo
step writes-by-reports writes
