#!/bin/sh
# Installs the latest kmp-test into ~/.local/bin, or the folder given, after checking its checksum.
set -eu
folder=${1:-$HOME/.local/bin}
releases=${KMP_TEST_RELEASES_URL:-https://github.com/kmp-test-action/kmp-test-action/releases}

fail() {
	echo "kmp-test was not installed: $1" >&2
	exit 1
}

case $(uname -s) in Linux) os=linux ;; Darwin) os=darwin ;; *) fail "on Windows, use install.ps1." ;; esac
case $(uname -m) in x86_64) arch=amd64 ;; arm64 | aarch64) arch=arm64 ;; *) fail "there is no release for $(uname -m). Use go install." ;; esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
curl -fsSL -o "$work/all" "$releases/latest/download/checksums.txt"
grep "_${os}_$arch\.tar\.gz$" "$work/all" >"$work/wanted" || fail "the latest release has nothing for ${os}_$arch."
archive=$(sed 's/.* //' "$work/wanted")
version=$(echo "$archive" | cut -d _ -f 2)
curl -fsSL -o "$work/archive" "$releases/download/v$version/$archive"
found=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$work/archive" | cut -c 1-64)
[ "$found" = "$(cut -c 1-64 "$work/wanted")" ] || fail "the download does not have the release's checksum."

mkdir -p "$folder"
tar -xzOf "$work/archive" kmp-test >"$folder/kmp-test.new"
chmod +x "$folder/kmp-test.new"
mv "$folder/kmp-test.new" "$folder/kmp-test"
echo "Installed kmp-test $version as $folder/kmp-test. To uninstall it, delete that file."
case :$PATH: in *:"$folder":*) ;; *) echo "Add $folder to your PATH." ;; esac
