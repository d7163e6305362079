#!/usr/bin/env bash
# The action's first step: finds the program, and has it say what the other steps should do.
# It must run on macOS's bash 3.2.
set -euo pipefail
# shellcheck source=scripts/digests.sh
. "$GITHUB_ACTION_PATH/scripts/digests.sh"

fail() {
	echo "::error::$1"
	exit 3
}

released() {
	sed -n "s/^$1 //p" release.txt
}

platform() {
	local os=windows arch=amd64
	case ${RUNNER_OS:-$(uname -s)} in Linux) os=linux ;; macOS | Darwin) os=darwin ;; esac
	case ${RUNNER_ARCH:-$(uname -m)} in ARM64 | arm64 | aarch64) arch=arm64 ;; X86 | ARM) arch=other ;; esac
	echo "${os}_$arch"
}

# download succeeds when these sources are a release's, and its program is now at $binary.
download() {
	[ -f release.txt ] && [ "$(released sources)" = "$(sources_digest)" ] || return 1
	local wanted version url member=kmp-test
	wanted=$(released "$(platform)")
	version=$(released version)
	[ -n "$wanted" ] || return 1
	[ -f "$binary" ] && [ "$(sha256 <"$binary")" = "$wanted" ] && return
	url=${KMP_TEST_RELEASES_URL:-https://$(sed -n 's/^module //p' go.mod)/releases}/download/v$version/kmp-test_${version}_$(platform).tar.gz
	case $url in *_windows_*) member=kmp-test.exe ;; esac
	curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --max-time 300 --output "$binary.tar.gz" "$url" || return 1
	if ! tar -xzOf - "$member" <"$binary.tar.gz" >"$binary" || [ "$(sha256 <"$binary")" != "$wanted" ]; then
		rm -f "$binary"
		fail "$url does not have the checksum in the action's release.txt, so it was not run. Check any mirror or proxy, and report it."
	fi
	chmod +x "$binary"
}

find_go() {
	command -v go && return
	# Hosted runners keep Go in the tool cache. The last in name order is the newest.
	local found="" candidate
	for candidate in "${RUNNER_TOOL_CACHE:-}"/go/*/*/bin/go*; do
		case $candidate in */go | */go.exe) found=$candidate ;; esac
	done
	[ -x "$found" ] && echo "$found"
}

build() {
	local go
	go=$(find_go) || fail "There is no release of these sources to download, and no Go to build them. Use a release's tag, or add actions/setup-go before this step."
	env -u GOOS -u GOARCH CGO_ENABLED=0 GOWORK=off "$go" build -trimpath -buildvcs=false -o "$binary" ./cmd/action
}

binary=${KMP_TEST_ACTION_BINARY:-}
if [ -z "$binary" ]; then
	# The .exe is for Windows, and does no harm elsewhere.
	binary=$RUNNER_TEMP/kmp-test-action-$(printf '%s' "$GITHUB_ACTION_PATH" | cksum | cut -d ' ' -f 1).exe
	(cd "$GITHUB_ACTION_PATH" && { download || build; })
fi

echo "binary=$binary" >>"$GITHUB_OUTPUT"
exec "$binary" action prepare
