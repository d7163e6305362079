name: Release
on:
  push:
    tags: ["v*.*.*"]
permissions: {}
concurrency: release
jobs:
  release:
    runs-on: ubuntu-latest
    permissions: { contents: write, id-token: write, attestations: write }
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Find the Go that the committed checksums were made with
        id: manifest
        run: |
          grep -qx "version ${GITHUB_REF_NAME#v}" release.txt
          echo "go=$(sed -n 's/^go //p' release.txt)" >>"$GITHUB_OUTPUT"
      - uses: actions/setup-go@v7
        with:
          go-version: ${{ steps.manifest.outputs.go }}
          cache: false
      - run: GOTOOLCHAIN=auto go install github.com/goreleaser/goreleaser/v2@v2.11.2
      - name: Build, and compare with the committed checksums
        run: scripts/build-release.sh && diff release.txt dist/release.txt
      - uses: actions/attest-build-provenance@v3
        with:
          subject-checksums: dist/checksums.txt
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dist/*.tar.gz dist/checksums.txt
      # Last, so that nobody on the major tag is sent to a release that is not there yet.
      - name: Move the major tag
        run: |
          major=${GITHUB_REF_NAME%%.*}
          commit=$(git rev-parse HEAD)
          gh api --method PATCH "repos/$GITHUB_REPOSITORY/git/refs/tags/$major" -f sha="$commit" -F force=true ||
            gh api "repos/$GITHUB_REPOSITORY/git/refs" -f ref="refs/tags/$major" -f sha="$commit"
