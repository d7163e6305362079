# shellcheck shell=bash
# Sourced by the launcher and the release build, which must agree on these.

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi | cut -c 1-64
}

# sources_digest covers all that the program is compiled from, in the current folder.
sources_digest() {
	local files
	files=$(find go.mod go.sum annotate cmd internal matrix -type f ! -name '*_test.go' ! -path '*/testdata/*' | LC_ALL=C sort)
	# shellcheck disable=SC2086 # no name has a space
	{ echo "$files" && sha256 $files; } | sha256
}
