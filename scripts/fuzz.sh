#!/bin/sh
# Runs every fuzz target for a while, as many at once as there are cores. Commit what it finds under testdata/fuzz.
set -eu
cd "$(dirname "$0")/.."
git grep --untracked -oE '^func Fuzz\w+' -- '*_test.go' | sed -E 's|(.*)/[^/]*:func (.*)|./\1 -fuzz ^\2$|' |
	xargs -L 1 -P "$(nproc)" go test -run none -parallel 1 -fuzzminimizetime 10x -fuzztime "${1:-20s}"
