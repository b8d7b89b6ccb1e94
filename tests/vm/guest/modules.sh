# SPDX-License-Identifier: GPL-2.0-or-later
# Reads while modules come and go, ROUNDS times, then with a link whose name has a slash.
# shellcheck shell=dash

churn() {
	while [ ! -e /tmp/enough ]; do
		insmod /modules/dm_mod.ko && insmod /modules/nf_conntrack.ko &&
			rmmod dm_mod && rmmod nf_conntrack && echo cycle >>cycles || return
	done
}

rmmod dm_mod nf_conntrack
step unloaded-slabinfo cat /proc/slabinfo
step unloaded-aliases slabtool -a1 --csv
: >cycles
step churn churn &
round=0
# However slow either side is, the reads last for two whole cycles.
while [ $round -lt "$ROUNDS" ] || { [ "$(wc -l <cycles)" -lt 2 ] && [ ! -e churn.status ]; }; do
	round=$((round + 1))
	step "churn-$round-aliases" slabtool -a1 --csv
	step "churn-$round-table" slabtool -z --csv
	step "churn-$round-top" slabtool top -o --csv
	step "churn-$round-predict" slabtool predict --csv
done
echo $round >rounds
touch /tmp/enough
wait

step slash-before slabtool -a1 --csv
for module in $SLASH_MODULES; do
	insmod "/modules/$module.ko"
done
step slash-loaded grep -w ^l2tp_ip /proc/modules
step slash-slabinfo cat /proc/slabinfo
step slash-aliases slabtool -a1 --csv
step slash-table slabtool -z --csv
