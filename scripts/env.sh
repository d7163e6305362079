# shellcheck shell=sh
# Sourced by the other scripts: where the test tools live, and the environment that they run in.

KMP_RIG=${XDG_CACHE_HOME:-$HOME/.cache}/kmp-test
PATH=$KMP_RIG/tools/bin:$PATH:$KMP_RIG/ship/bin
# Homes of their own keep the rig's daemons, offline switch and toolchain away from the developer's.
GRADLE_USER_HOME=$KMP_RIG/gradle-home
KONAN_DATA_DIR=$KMP_RIG/konan
# For the JVMs of the fetch and the tests. Most live for seconds, and the optimising compiler would only compete with them.
KMP_RIG_JVM="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
# Checking bytecode takes a tenth of their time. make ship still does it, for the init script's sake.
[ -n "${KMP_RIG_SHIP:-}" ] || KMP_RIG_JVM="$KMP_RIG_JVM -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
# As the launcher builds, so that the linters, the tests and it compile each package once.
export GOFLAGS=-trimpath CGO_ENABLED=0
export KMP_RIG KMP_RIG_JVM PATH GRADLE_USER_HOME KONAN_DATA_DIR

# once NAME KEY COMMAND... runs the command unless it already succeeded for this key.
once() {
	stamp=$KMP_RIG/done/$1
	key=$2
	shift 2
	[ "$(cat "$stamp" 2>/dev/null)" = "$key" ] && return
	"$@"
	mkdir -p "$KMP_RIG/done"
	printf '%s' "$key" >"$stamp"
}
