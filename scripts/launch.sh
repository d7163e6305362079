#!/usr/bin/env bash
# The action's first step: finds or builds the program, and has it say what the other steps should do.
# It must run on macOS's bash 3.2.
set -euo pipefail

find_go() {
	command -v go && return
	# Hosted runners keep Go in the tool cache. The last in name order is the newest.
	local found="" candidate
	for candidate in "${RUNNER_TOOL_CACHE:-}"/go/*/*/bin/go*; do
		case $candidate in */go | */go.exe) found=$candidate ;; esac
	done
	[ -x "$found" ] && echo "$found"
}

binary=${KMP_TEST_ACTION_BINARY:-}
if [ -z "$binary" ]; then
	go=$(find_go) || {
		echo "::error::kmp-test builds itself from source, and found no Go. Add actions/setup-go before this step."
		exit 3
	}
	# The .exe is for Windows, and does no harm elsewhere.
	binary=$RUNNER_TEMP/kmp-test-action-$(printf '%s' "$GITHUB_ACTION_PATH" | cksum | cut -d ' ' -f 1).exe
	(cd "$GITHUB_ACTION_PATH" && env -u GOOS -u GOARCH CGO_ENABLED=0 GOWORK=off "$go" build -buildvcs=false -o "$binary" ./cmd/action)
fi

echo "binary=$binary" >>"$GITHUB_OUTPUT"
exec "$binary" action prepare
