#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
scripts/install-tools.sh linters
. scripts/env.sh

go vet -tags e2e,ship ./...
# The only package with files for other systems. make ship compiles the whole program for each.
GOOS=windows go vet ./internal/system/proc
# Its cache is keyed by content and stores paths, so a second checkout would get the first one's findings.
GOLANGCI_LINT_CACHE=$KMP_RIG/lint/$(pwd | cksum | cut -d ' ' -f 1) golangci-lint run ./...
actionlint .github/workflows/*.yml examples/workflows/*.yml
zizmor --quiet --offline --no-progress --config .github/zizmor.yml action.yml .github/workflows examples/workflows/*.yml
shellcheck --external-sources scripts/*.sh .ci/run examples/shop/gradlew
