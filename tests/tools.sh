# shellcheck shell=bash
# Installs development tools into .tools/, once. Source it from the repository's root.

TOOLS=$PWD/.tools
DEV_VENV=$TOOLS/dev
OLDEST_VENV=$TOOLS/oldest
NO_OLDEST_PYTHON="the oldest supported grpcio has wheels only for Python 3.10 to 3.12, and none of those is on PATH"
export PATH=$PATH:$TOOLS/bin
export PIP_DISABLE_PIP_VERSION_CHECK=1

fail() {
  echo "error: $*" >&2
  exit 1
}

# Sets `version`, and the `url` of the makers' own build for this machine.
release_of() {
  local system machine
  system=$(uname -s) machine=$(uname -m)
  case $1 in
    buf)
      version=1.66.0
      url=https://github.com/bufbuild/buf/releases/download/v$version/buf-$system-$machine
      ;;
    actionlint)
      version=1.7.12
      machine=${machine/x86_64/amd64}
      url=https://github.com/rhysd/actionlint/releases/download/v$version
      url+=/actionlint_${version}_$(tr '[:upper:]' '[:lower:]' <<<"$system")_${machine/aarch64/arm64}.tar.gz
      ;;
    grpcurl)
      version=1.9.3
      if [[ $system == Darwin ]]; then system=osx; else system=linux; fi
      url=https://github.com/fullstorydev/grpcurl/releases/download/v$version
      url+=/grpcurl_${version}_${system}_${machine/aarch64/arm64}.tar.gz
      ;;
  esac
}

# conda_create PREFIX PACKAGE
conda_create() {
  local conda
  for conda in micromamba mamba conda; do
    command -v $conda >/dev/null || continue
    rm -rf "$1"
    $conda create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "$2" && return
  done
  return 1
}

# install_with_conda PROGRAM VERSION
install_with_conda() {
  conda_create "${TOOLS:?}/$1" "$1=$2" && ln -sf "../$1/bin/$1" "$TOOLS/bin/$1"
}

# install_from_url PROGRAM URL
install_from_url() {
  local partial=$TOOLS/$1.partial unpack=(cat)
  [[ $2 != *.tar.gz ]] || unpack=(tar -xzOf - "$1")
  curl --fail --silent --show-error --location "$2" | "${unpack[@]}" >"$partial" &&
    chmod +x "$partial" && mv "$partial" "$TOOLS/bin/$1"
}

need_program() {
  command -v "$1" >/dev/null && return
  local version url
  release_of "$1"
  echo "Installing $1 $version into .tools/"
  mkdir -p "$TOOLS/bin"
  install_with_conda "$1" "$version" || install_from_url "$1" "$url" ||
    fail "could not install $1. Put it on PATH and run this again; its download is $url"
}

# find_python LOWEST_MINOR HIGHEST_MINOR prints a Python 3 in that range.
find_python() {
  local python
  for python in python3 python3.{14,13,12,11,10}; do
    $python -c "import sys; sys.exit(not $1 <= sys.version_info.minor <= $2)" 2>/dev/null && echo "$python" && return
  done
  return 1
}

oldest_python() {
  find_python 10 12
}

# need_venv FOLDER PYTHON REQUIREMENTS builds the environment afresh whenever its inputs change.
need_venv() {
  local venv=$1 python=$2 requirements=$3 inputs
  inputs=$(echo "$venv" && $python -VV && cat "$requirements")
  [[ -f $venv/inputs && $(<"$venv/inputs") == "$inputs" ]] && return
  echo "Installing $requirements into ${venv#"$PWD/"}"
  $python -m venv --clear "$venv" || fail "could not make a Python environment. On Debian, install python3-venv."
  "$venv/bin/pip" install --quiet --requirement "$requirements"
  echo "$inputs" >"$venv/inputs"
}

need_dev_venv() {
  local python
  python=$(find_python 11 99) || fail "the development tools need Python 3.11 or later on PATH"
  need_venv "$DEV_VENV" "$python" clients/python/requirements/dev.txt
}

need_oldest_venv() {
  local python
  python=$(oldest_python) || fail "$NO_OLDEST_PYTHON"
  need_venv "$OLDEST_VENV" "$python" clients/python/requirements/oldest.txt
}

has_node() {
  command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null
}

need_node() {
  has_node && return
  export PATH=$TOOLS/nodejs/bin:$PATH
  has_node && return
  echo "Installing Node.js into .tools/"
  conda_create "$TOOLS/nodejs" nodejs=22 || fail "the tests need Node.js 20 or later, with npm, on PATH"
}

# need_node_modules FOLDER installs them afresh whenever the lock file changes.
need_node_modules() {
  cmp -s "$1/package-lock.json" "$1/node_modules/installed-lock.json" && return
  npm --prefix "$1" ci --ignore-scripts
  cp "$1/package-lock.json" "$1/node_modules/installed-lock.json"
}

find_chromium() {
  local name
  for name in chromium chromium-browser google-chrome google-chrome-stable \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" "/Applications/Chromium.app/Contents/MacOS/Chromium"; do
    command -v "$name" && return
  done
  return 1
}

# install_with_apt PACKAGE...: these go outside .tools/, and so only as root or in CI.
install_with_apt() {
  local become=()
  command -v apt-get >/dev/null || return
  if ((EUID)); then
    [[ -n ${CI:-} ]] || return
    become=(sudo --non-interactive)
  fi
  echo "Installing Debian's $*"
  ${become[@]+"${become[@]}"} sh -c \
    'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"' sh "$@"
}

# Sets CHROMIUM_BIN, unless it is set.
need_chromium() {
  [[ -z ${CHROMIUM_BIN:-} ]] || return 0
  # conda-forge has no Chromium.
  find_chromium >/dev/null || install_with_apt chromium fonts-liberation || true
  CHROMIUM_BIN=$(find_chromium) ||
    fail "the browser tests need Chromium or Chrome. Install one (apt-get install chromium), or set CHROMIUM_BIN to it"
  export CHROMIUM_BIN
}

has_bubblewrap() {
  [[ $(bwrap --help 2>/dev/null) == *--disable-userns* ]]
}

need_bubblewrap() {
  has_bubblewrap || install_with_apt bubblewrap || true
  # The system's own may be too old, so this one goes in front of it.
  has_bubblewrap || export PATH=$TOOLS/bubblewrap/bin:$PATH
  has_bubblewrap || conda_create "$TOOLS/bubblewrap" bubblewrap || true
  hash -r
  has_bubblewrap || fail "the sandbox's tests need bubblewrap 0.8 or later on PATH (apt-get install bubblewrap)"
  bwrap --unshare-all --unshare-user --ro-bind / / true ||
    fail "the sandbox's tests need a system that lets bubblewrap make user namespaces"
}

need_jdk() {
  command -v javac >/dev/null || install_with_apt default-jdk-headless || true
  command -v javac >/dev/null || export PATH=$TOOLS/openjdk/lib/jvm/bin:$PATH
  command -v javac >/dev/null || conda_create "$TOOLS/openjdk" openjdk || fail "the sandbox's tests need a JDK on PATH"
}

# The sandbox is for Linux alone. Its tests play bots in C, Python, JavaScript and Java.
need_sandbox_tools() {
  [[ $(uname -s) == Linux ]] || return 0
  command -v python3 >/dev/null || fail "the sandbox's tests need python3 on PATH"
  need_bubblewrap
  need_node
  need_jdk
}
