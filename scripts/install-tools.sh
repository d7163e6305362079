#!/bin/sh
# Installs what the linters and the end-to-end tests need, on Debian 12 for x64. Safe to run again.
set -eu
cd "$(dirname "$0")/.."
. scripts/env.sh

conda_tools="act=0.2.87 actionlint=1.7.12 golangci-lint=2.12.2 shellcheck=0.11.0 zizmor=1.23.1"
ship_tools="goreleaser=2.11.2 buildah=1.43.0 netavark powershell=7.6.6"
debian_packages="clang-22 lld-22 llvm-22 g++ iproute2 chromium adb"
openapi=@octokit/openapi@24.0.0
playwright="playwright-core@1.64.1"

conda_install() {
	prefix=$KMP_RIG/$1
	shift
	command -v micromamba >/dev/null || {
		echo "micromamba is not on the PATH. Install it, then run this again." >&2
		exit 1
	}
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
}

debian_install() {
	dpkg -s "$@" >/dev/null 2>&1 && return
	as_root=$([ "$(id -u)" = 0 ] || echo sudo)
	$as_root apt-get update -qq
	$as_root apt-get install -y -qq --no-install-recommends "$@"
}

github_api_description() {
	archive=$(npm pack --silent --pack-destination "$KMP_RIG" "$openapi")
	tar -xzOf "$KMP_RIG/$archive" package/generated/api.github.com.json >"$KMP_RIG/github-openapi.json"
	rm "$KMP_RIG/$archive"
}

# Kotlin/Native 2.3.21 downloads four bundles unless its .extracted file lists them. Two are never
# used for linuxX64 tests, and the system's LLVM and GCC can play the other two.
native_toolchain() {
	mkdir -p "$KONAN_DATA_DIR/dependencies"
	(
		cd "$KONAN_DATA_DIR/dependencies"
		triple=x86_64-unknown-linux-gnu
		cross=$triple-gcc-8.3.0-glibc-2.19-kernel-4.9-2
		clang=llvm-19-x86_64-linux-essentials-109
		rm -rf "$cross" "$clang"
		mkdir -p "$cross/$triple/sysroot/usr/lib" "$cross/lib/gcc/$triple" lldb-4-linux/unused libffi-3.2.1-2-linux-x86-64/unused
		ln -s /usr/lib/llvm-22 "$clang"
		ln -s "/usr/lib/gcc/x86_64-linux-gnu/$(gcc -dumpversion)" "$cross/lib/gcc/$triple/8.3.0"
		ln -s /usr/lib /usr/lib64 "$cross/$triple/sysroot"
		ln -s /usr/lib/x86_64-linux-gnu /usr/lib/x86_64-linux-gnu/* "$cross/$triple/sysroot/usr/lib"
		printf '%s\n' "$cross" "$clang" lldb-4-linux libffi-3.2.1-2-linux-x86-64 >.extracted
	)
}

mkdir -p "$KMP_RIG"
# shellcheck disable=SC2086 # the list is meant to split
once tools "$conda_tools" conda_install tools $conda_tools
[ "${1:-}" != linters ] || exit 0

# shellcheck disable=SC2086
debian_install $debian_packages
once gradle-8 8.11.1 conda_install gradle-8.11.1 --no-deps gradle=8.11.1
once gradle-9 "$(cksum <examples/shop/gradlew)" examples/shop/gradlew --quiet --version
once openapi "$openapi" github_api_description
once playwright "$playwright" npm install --silent --no-save --prefix "$KMP_RIG/node" "$playwright"
once native 2.3.21 native_toolchain
# shellcheck disable=SC2086
[ -z "${KMP_RIG_SHIP:-}" ] || once ship "$ship_tools" conda_install ship $ship_tools
