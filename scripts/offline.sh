#!/bin/sh
# Runs a command in a network namespace that has only loopback, after fetching what the sample
# builds need. act must never run anywhere else: it probes a public address on every start.
set -eu
cd "$(dirname "$0")/.."
. scripts/env.sh

stop_daemons() {
	for version in 8.11.1 9.3.1; do
		"$KMP_RIG/gradle-$version/bin/gradle" --quiet --stop
	done
}

if [ "${1:-}" = --inside ]; then
	shift
	ip link set lo up
	mkdir -p "$GRADLE_USER_HOME/init.d"
	echo "if (System.getenv('KMP_RIG_OFFLINE')) gradle.startParameter.offline = true" >"$GRADLE_USER_HOME/init.d/offline.gradle"
	trap stop_daemons EXIT
	KMP_RIG_OFFLINE=1 GOPROXY=off npm_config_offline=true KMP_TEST_GITHUB_OPENAPI=$KMP_RIG/github-openapi.json "$@"
	exit
fi

scripts/fetch.sh
# A daemon outside the namespace could hold a cache lock that no daemon inside can ask it for.
stop_daemons
if [ "$(id -u)" = 0 ]; then
	exec unshare --net "$0" --inside "$@"
fi
exec unshare --net --map-root-user "$0" --inside "$@"
