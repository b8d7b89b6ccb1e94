# SPDX-License-Identifier: GPL-2.0-or-later
# slabtool top on a pseudo-terminal.
# shellcheck shell=dash

terminal() {
	LC_CTYPE=C.UTF-8 SHELL=/bin/sh tmux -u "$@"
}

# Prints the screen once it holds the pattern, or after five minutes.
screen_with() {
	deadline=$(($(date +%s) + 300))
	while [ "$(date +%s)" -lt $deadline ]; do
		terminal capture-pane -p >/tmp/screen
		grep -q -e "$1" /tmp/screen && break
		sleep 1
	done
	cat /tmp/screen
}

mkdir -p /dev/pts
mount -t devpts devpts /dev/pts
terminal new-session -d -x 100 -y 30 'TERM=screen slabtool top -d 1; echo "status $?"; cat'
step screen-first screen_with kernfs_node_cache
terminal send-keys / eventpoll_epi Enter
step screen-filtered screen_with '/eventpoll_epi  h help'
terminal send-keys q
step screen-last screen_with '^status'
terminal kill-server
