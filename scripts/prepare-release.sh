#!/usr/bin/env bash
# Makes the work tree that of a release. Commit it, and push the tag vVERSION.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ ${1:-} =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || {
	echo "Usage: scripts/prepare-release.sh 1.2.3" >&2
	exit 2
}

sed -i "s/^const Version = .*/const Version = \"$1\"/" internal/system/release/release.go
go generate ./...
scripts/build-release.sh
cp dist/release.txt release.txt
