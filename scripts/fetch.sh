#!/bin/sh
# Installs the tools, and fetches what the sample builds need to run offline. Safe to run again.
set -eu
cd "$(dirname "$0")/.."
scripts/install-tools.sh
. scripts/env.sh
export JAVA_TOOL_OPTIONS="$KMP_RIG_JVM"
resolve=$PWD/e2e/testdata/dependencies/resolve.init.gradle

fetch_libraries() {
	work=$(mktemp -d)
	cp -R e2e/testdata/dependencies "$work"
	for version in 8.11.1 9.3.1; do
		"$KMP_RIG/gradle-$version/bin/gradle" --quiet --project-dir "$work/dependencies" fetch
	done
	rm -rf "$work"
}

fetch_for_shop() {
	work=$(mktemp -d)
	cp -R examples/shop "$work"
	rm -rf "$work/shop/.gradle" "$work/shop/build"
	"$work/shop/gradlew" --quiet --project-dir "$work/shop" --no-configuration-cache --rerun-tasks --init-script "$resolve" \
		resolveMetadata koverXmlReport kotlinNpmInstall :core:money:linuxX64Test :core:money:compileTestKotlinJs
	cat e2e/testdata/dependencies/browser.gradle.kts >>"$work/shop/core/money/build.gradle.kts"
	"$work/shop/gradlew" --quiet --project-dir "$work/shop" kotlinNpmInstall
	rm -rf "$work"
}

fetch_for_versions() {
	while read -r gradle kotlin; do
		work=$(mktemp -d)
		cp -R examples/shop "$work"
		sed -i "s/^kotlin = .*/kotlin = \"$kotlin\"/" "$work/shop/gradle/libs.versions.toml"
		"$KMP_RIG/gradle-$gradle/bin/gradle" --quiet --project-dir "$work/shop" --no-configuration-cache --rerun-tasks \
			--init-script "$resolve" resolveMetadata :core:money:koverXmlReport </dev/null
		# Working out the task graph takes some libraries too.
		"$KMP_RIG/gradle-$gradle/bin/gradle" --quiet --project-dir "$work/shop" --no-configuration-cache --dry-run check </dev/null >/dev/null
		rm -rf "$work"
	done <e2e/testdata/versions.txt
}

digest() {
	git ls-files --cached --others --exclude-standard "$@" | xargs cksum | cksum
}

go mod download
once libraries "$(digest e2e/testdata/dependencies/build.gradle)" fetch_libraries
once shop "$(digest 'examples/shop/*.gradle*' 'examples/shop/*.toml' 'e2e/testdata/dependencies/*.*.*')" fetch_for_shop
[ -z "${KMP_RIG_SHIP:-}" ] || once versions "$(digest e2e/testdata/versions.txt)" fetch_for_versions
