#!/bin/sh
# Runs the Wakeline command. In a checkout, it first builds whatever is missing or out of date.
# JAVA_HOME picks the JDK, and WAKELINE_JAVA_OPTS adds options for it.
set -eu

fail() { echo "cdc: $*" >&2; exit 1; }

self=$0
while [ -L "$self" ]; do
  target=$(readlink "$self")
  case $target in /*) self=$target ;; *) self=$(dirname "$self")/$target ;; esac
done
home=$(CDPATH='' cd -- "$(dirname "$self")" && pwd)

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null || fail "$java was not found. Install a JDK 17 or later, or set JAVA_HOME."

# The deploy module is built after every artifact, so its timestamp is that of the whole build.
is_stale() (
  cd "$home"
  timestamp=deploy/target/build.timestamp
  for built in "$timestamp" "$jar" cdc-agent/target/cdc-agent.jar cdc-source-nar/target/cdc-source.nar \
    dedup-function/target/dedup-function.nar es-sink/target/es-sink.nar row-function/target/row-function.nar; do
    [ -f "$built" ] || return 0
  done
  [ -n "$(find pom.xml ./*/pom.xml ./*/src/main -newer "$timestamp" ! -path './system-tests/*' | head -n 1)" ]
)

build() {
  command -v mvn >/dev/null || fail "Maven is needed to build Wakeline, but mvn is not on the PATH."
  mkdir -p "$home/target"
  log=$home/target/build.log
  lock=$home/target/build.lock
  # A second terminal waits for the first one's build. The link names the process that holds it.
  until ln -s $$ "$lock" 2>/dev/null; do
    [ -w "$home/target" ] || fail "Wakeline must be built, but $home/target is not writable."
    if kill -0 "$(readlink "$lock")" 2>/dev/null; then sleep 1; else rm -f "$lock"; fi
  done
  trap 'rm -f "$lock"' EXIT
  if is_stale; then
    echo "Building Wakeline. The first build also downloads its libraries." >&2
    (cd "$home" && mvn -B -pl deploy -am package -Dmaven.test.skip -Drelease.skip </dev/null 2>&1) |
      tee "$log" | while IFS= read -r line; do
        case $line in *'] Building '*'['*/*']') echo "  ${line#*Building }" >&2 ;; esac
      done
    if ! grep -q 'BUILD SUCCESS' "$log"; then
      grep ERROR "$log" | head -n 20 >&2
      fail "The build failed. Its log is $log."
    fi
  fi
  rm -f "$lock"
}

jar=$home/lib/cdc-cli.jar
if [ -f "$home/cdc-cli/pom.xml" ]; then
  jar=$home/cdc-cli/target/lib/cdc-cli.jar
  if is_stale; then build; fi
fi

# Most commands end before the optimising compiler would pay off.
case " $* " in *" verify "* | *" tail "* | *" console "*) compiler=4 ;; *) compiler=1 ;; esac

# In the C locale, Java 17 turns other letters in arguments into question marks.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac

terminal=false
if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then terminal=true; fi

# shellcheck disable=SC2086 # WAKELINE_JAVA_OPTS is a list of words.
exec "$java" -XX:TieredStopAtLevel=$compiler -XX:+UseSerialGC -Xmx512m \
  --add-opens=java.base/sun.net=ALL-UNNAMED ${WAKELINE_JAVA_OPTS:-} \
  -Dwakeline.terminal=$terminal -Dwakeline.home="$home" -jar "$jar" "$@"
