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
  tests/postgres.sh standby FOLDER PRIMARY_URL   which does too
  tests/postgres.sh crash FOLDER
  tests/postgres.sh start FOLDER
  tests/postgres.sh pooler FOLDER PORT [SETTING...]   which runs PgBouncer on a socket in FOLDER, until it is killed
END
}

# The user's own connection settings, such as PGSSLMODE, are not meant for these servers.
for name in ${!PG@}; do
  unset "$name"
done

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
  # A test may have left it frozen.
  [[ ! -f $1/data/postmaster.pid ]] || kill -CONT "$(head -n 1 "$1/data/postmaster.pid")" || true
  pg pg_ctl stop --silent --wait --pgdata="$1/data" --mode=immediate
}

create() {
  local folder=$1
  echo $PASSWORD >"$folder/password"
  ((EUID)) || chown -R nobody "$folder"
  pg initdb --pgdata="$folder/data" --username=tests --pwfile="$folder/password" --auth=scram-sha-256 \
    --encoding=UTF8 --no-locale --no-sync >/dev/null
  # Only the server crashes here, never the machine, so it loses nothing without fsync.
  printf '%s\n' "listen_addresses = '127.0.0.1'" "unix_socket_directories = ''" "max_connections = 400" \
    "fsync = off" "${@:2}" >>"$folder/data/postgresql.conf"
  start_on_a_free_port "$folder"
}

standby() {
  ((EUID)) || chown nobody "$1"
  pg pg_basebackup --dbname="$2" --pgdata="$1/data" --write-recovery-conf --checkpoint=fast --no-sync
  start_on_a_free_port "$1"
}

start_on_a_free_port() {
  local folder=$1 port
  for _ in 1 2 3 4 5; do
    # Below the ports that the system hands out, so that it is still free after a crash.
    port=$((20000 + RANDOM % 10000))
    echo "port = $port" >>"$folder/data/postgresql.conf"
    start "$folder" 2>/dev/null && echo "postgres://tests:$PASSWORD@127.0.0.1:$port/postgres" && return
  done
  cat "$folder/log" >&2
  return 1
}

pooler() {
  local folder=$1 become=()
  if [[ ! -x ${TEST_PGBOUNCER:-} ]]; then
    echo "error: could not install PgBouncer. Install it, and put it on PATH" >&2
    return 1
  fi
  echo "\"tests\" \"$PASSWORD\"" >"$folder/users"
  printf '%s\n' "[databases]" "* = host=127.0.0.1 port=$2" "[pgbouncer]" "unix_socket_dir = $folder" \
    "auth_type = scram-sha-256" "auth_file = $folder/users" "${@:3}" >"$folder/pgbouncer.ini"
  ((EUID)) || { chown -R nobody "$folder" && become=(--user=nobody); }
  exec "$TEST_PGBOUNCER" --quiet ${become[@]+"${become[@]}"} "$folder/pgbouncer.ini"
}

# Unpacks Debian's PgBouncer into the current folder. Installing it would need root, and would start a service.
unpack_pgbouncer() {
  local apt=(-qq -o "Dir::State::Lists=$PWD/apt" -o "Dir::Cache=$PWD/apt" -o "APT::Sandbox::User=$(id -un)") package
  mkdir -p apt/partial && apt-get "${apt[@]}" update || return
  # shellcheck disable=SC2046
  apt-get "${apt[@]}" download pgbouncer \
    $(LC_ALL=C apt-cache "${apt[@]:1}" depends pgbouncer | awk '/Depends: lib(event|c-?ares)/ { print $2 }') || return
  for package in *.deb; do
    dpkg-deb --extract "$package" . || return
  done
  rm -rf apt ./*.deb
  mkdir -p bin
  cat >bin/pgbouncer <<'END'
#!/bin/sh
usr=$(dirname "$0")/../usr
LD_LIBRARY_PATH=$(dirname "$usr"/lib/*/libevent-2*.so.?) exec "$usr/sbin/pgbouncer" "$@"
END
  chmod +x bin/pgbouncer
}

# Sets TEST_PGBOUNCER. If there is none to be had, only the tests that need it fail.
find_pgbouncer() {
  local prefix=$TOOLS/pgbouncer
  TEST_PGBOUNCER=$(PATH=$PATH:/usr/sbin command -v pgbouncer) && return
  TEST_PGBOUNCER=$prefix/bin/pgbouncer
  [[ -x $TEST_PGBOUNCER ]] && return
  echo "Installing PgBouncer into $prefix"
  (command -v apt-get >/dev/null && mkdir -p "$prefix" && cd "$prefix" && unpack_pgbouncer) ||
    conda_create "$prefix" pgbouncer || true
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
  find_pgbouncer
  mkdir "$TEST_POSTGRES_FOLDER/shared"
  TEST_POSTGRES_URL=$(set -e && create "$TEST_POSTGRES_FOLDER/shared")
  export TEST_PGBOUNCER TEST_POSTGRES_BIN TEST_POSTGRES_FOLDER TEST_POSTGRES_URL
  "$@"
}

case ${1:-} in
  with | create | standby | crash | start | pooler) (($# > 1)) || { usage >&2 && exit 2; } ;;
  -h | --help) usage && exit ;;
  *) usage >&2 && exit 2 ;;
esac
"$@"
