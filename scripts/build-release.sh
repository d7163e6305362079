#!/usr/bin/env bash
# Builds a release into dist/: the archives, checksums.txt, and the release.txt that the launcher checks them against.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/digests.sh

VERSION=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' internal/system/release/release.go)
export VERSION
# Publishing is the workflow's job, once it has compared these files with the committed ones.
goreleaser release --snapshot --clean

{
	echo "version $VERSION"
	echo "go $(go env GOVERSION | sed 's/^go//')"
	echo "sources $(sources_digest)"
	for archive in dist/kmp-test_"$VERSION"_*.tar.gz; do
		platform=${archive#dist/kmp-test_"$VERSION"_}
		echo "${platform%.tar.gz} $(tar -xzOf "$archive" --wildcards 'kmp-test*' | sha256)"
	done
} >dist/release.txt
