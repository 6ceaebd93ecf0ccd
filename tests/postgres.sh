#!/usr/bin/env bash
# Throwaway PostgreSQL servers on loopback, for the tests.
set -euo pipefail

usage() {
  cat <<'END'
usage: tests/postgres.sh with COMMAND...

Runs COMMAND with a PostgreSQL server at $TEST_POSTGRES_URL, and removes the server afterwards. For example:

  tests/postgres.sh with cargo test --test service replicas -- --include-ignored

Within that, a test that needs a server of its own makes a folder in $TEST_POSTGRES_FOLDER and runs:

  tests/postgres.sh create FOLDER [SETTING...]   which prints the URL
  tests/postgres.sh crash FOLDER
  tests/postgres.sh start FOLDER
END
}

PASSWORD=test-only-password

# pg PROGRAM [ARG...]. PostgreSQL refuses to run as root.
pg() {
  local become=()
  ((EUID)) || become=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
  (cd / && env -i PATH="$PATH" LC_ALL=C ${become[@]+"${become[@]}"} "$TEST_POSTGRES_BIN/$1" "${@:2}")
}

start() {
  pg pg_ctl start --silent --wait --pgdata="$1/data" --log="$1/log"
}

crash() {
  pg pg_ctl stop --silent --wait --pgdata="$1/data" --mode=immediate
}

create() {
  local folder=$1 port
  echo $PASSWORD >"$folder/password"
  ((EUID)) || chown -R nobody "$folder"
  pg initdb --pgdata="$folder/data" --username=tests --pwfile="$folder/password" --auth=scram-sha-256 \
    --encoding=UTF8 --no-locale --no-sync >/dev/null
  # Only the server crashes here, never the machine, so it loses nothing without fsync.
  printf '%s\n' "listen_addresses = '127.0.0.1'" "unix_socket_directories = ''" "max_connections = 400" \
    "fsync = off" "${@:2}" >>"$folder/data/postgresql.conf"
  for _ in 1 2 3 4 5; do
    # Below the ports that the system hands out, so that it is still free after a crash.
    port=$((20000 + RANDOM % 10000))
    echo "port = $port" >>"$folder/data/postgresql.conf"
    start "$folder" 2>/dev/null && echo "postgres://tests:$PASSWORD@127.0.0.1:$port/postgres" && return
  done
  cat "$folder/log" >&2
  return 1
}

# Sets TEST_POSTGRES_BIN to the folder of an installed server, or else installs conda-forge's.
find_programs() {
  local initdb prefix=$TOOLS/postgresql
  for initdb in /usr/lib/postgresql/*/bin/initdb; do
    [[ ! -x $initdb ]] || TEST_POSTGRES_BIN=${TEST_POSTGRES_BIN:-${initdb%/*}}
  done
  [[ -z ${TEST_POSTGRES_BIN:-} ]] || return 0
  # The user that stands in for root may be unable to read the checkout.
  ((EUID)) || prefix=$TEST_POSTGRES_FOLDER/programs
  TEST_POSTGRES_BIN=$prefix/bin
  [[ -x $prefix/bin/initdb ]] && return
  echo "Installing PostgreSQL into $prefix"
  (umask 022 && conda_create "$prefix" postgresql) ||
    fail "could not install PostgreSQL. Install it, and set TEST_POSTGRES_BIN to the folder that holds initdb"
}

clean_up() {
  local running
  for running in "$TEST_POSTGRES_FOLDER"/*/data/postmaster.pid; do
    [[ ! -f $running ]] || crash "${running%/data/*}" || true
  done
  rm -rf "$TEST_POSTGRES_FOLDER"
}

with() {
  cd "$(dirname "$0")/.."
  source tests/tools.sh
  # Not in $TMPDIR, which may be closed to other users too.
  TEST_POSTGRES_FOLDER=$(mktemp -d /tmp/chain-reaction-postgres.XXXXXX)
  trap clean_up EXIT
  chmod 711 "$TEST_POSTGRES_FOLDER"
  find_programs
  mkdir "$TEST_POSTGRES_FOLDER/shared"
  TEST_POSTGRES_URL=$(set -e && create "$TEST_POSTGRES_FOLDER/shared")
  export TEST_POSTGRES_BIN TEST_POSTGRES_FOLDER TEST_POSTGRES_URL
  "$@"
}

case ${1:-} in
  with | create | crash | start) (($# > 1)) || { usage >&2 && exit 2; } ;;
  -h | --help) usage && exit ;;
  *) usage >&2 && exit 2 ;;
esac
"$@"
