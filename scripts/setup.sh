# shellcheck shell=bash
# Set-up shared by the other scripts and .ci/run. Everything it prints goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
tools=${XDG_CACHE_HOME:-$HOME/.cache}/warpdiff/tools
cmake_options=()

fail() {
  echo "$*" >&2
  exit 3
}

has_libfuzzer() {
  find /usr/lib/llvm-*/lib/clang -name 'libclang_rt.fuzzer_no_main*.a' 2>/dev/null | grep . >/dev/null
}

# The distribution's own version. Ubuntu 22.04 has no libclang-rt-dev, and keeps libFuzzer in the other.
libfuzzer_package() {
  apt-cache search --names-only '^libclang-(common-14|rt)-dev$' | cut -d ' ' -f 1 | sort | tail -n 1
}

conda_client() { type -P micromamba || type -P mamba || type -P conda; }

# usage: conda_environment NAME PACKAGE...   Puts its programs on PATH.
conda_environment() {
  local prefix=$tools/$1
  if [[ ! -e $prefix/.complete || $(<"$prefix/.complete") != "${*:2}" ]]; then
    echo "Fetching ${*:2} from conda-forge into $prefix" >&2
    rm -rf "$prefix"
    mkdir -p "$tools"
    "$(conda_client)" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" >&2 ||
      fail "Could not fetch the packages from conda-forge."
    echo "${*:2}" >"$prefix/.complete"
  fi
  export PATH=$prefix/bin:$PATH
}

# conda-forge's compiler, which builds for glibc 2.28, its libraries, and what it has of the named Debian packages.
use_conda_forge() {
  local package platform=linux-64
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  conda_client >/dev/null ||
    fail "This needs micromamba, mamba or conda on PATH, none of which needs root: https://conda-forge.org/download/"
  conda_environment build "gxx_$platform=12" "sysroot_$platform=2.28" "compiler-rt_$platform=17" cmake ninja fmt=9 \
    cli11=2.3 nlohmann_json=3.11 zstd-static gtest gmock
  cmake_options=("-DCMAKE_CXX_COMPILER=$tools/build/bin/$(uname -m)-conda-linux-gnu-g++" "-DCMAKE_PREFIX_PATH=$tools/build")
  for package; do
    case $package in
      clang-format-16) conda_environment "$package" clang-format=16 ;;
      clang-tidy-22) conda_environment "$package" clang-tools=22 ;;
      shellcheck | jq) conda_environment "$package" "$package" ;;
    esac
  done
}

is_built_by() { grep -qs "^CMAKE_CXX_COMPILER:[A-Z]*=$1" "$build/CMakeCache.txt"; }

# Installs what is missing of the build's Debian packages and the named ones. Without apt or root, conda-forge serves.
# A build that has been configured keeps its compiler.
install_packages() {
  local package missing=() as_root=()
  for package in g++ cmake ninja-build libfmt-dev libcli11-dev nlohmann-json3-dev libzstd-dev "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  is_built_by "$tools/" && use_conda_forge "$@" && return 0
  ((${#missing[@]} == 0)) && has_libfuzzer && return 0
  ((EUID == 0)) || as_root=(sudo)
  if ! type -P apt-get >/dev/null || ! "${as_root[@]}" true 2>/dev/null; then
    # The user may have installed all by hand. If not, CMake says what it lacks.
    is_built_by / && return 0
    if conda_client >/dev/null || ! type -P cmake >/dev/null; then use_conda_forge "$@"; fi
    return 0
  fi
  # One unreachable source fails the update, yet the packages may well come from another.
  "${as_root[@]}" apt-get update -qq >&2 || true
  has_libfuzzer || missing+=("$(libfuzzer_package)")
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
    fail "Could not install the packages. As root, run: apt-get install ${missing[*]}"
}

# Arguments go to CMake.
configure() {
  local generator=()
  [[ ! -e $build/CMakeCache.txt ]] && type -P ninja >/dev/null && generator=(-G Ninja)
  cmake -S "$root" -B "$build" "${generator[@]}" "${cmake_options[@]}" --log-level=WARNING "$@" >&2 && return 0
  rm -f "$build/CMakeCache.txt"
  fail "Could not configure the build. Without apt or root, micromamba, mamba or conda on PATH can supply what it needs."
}

build_target() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$1" >&2 || fail "The build failed."
}

# Asks the built program, so that only it needs to know where toolkits live: an empty kernel is enough to need one.
ensure_toolkit() {
  local status=0
  "$build/warpdiff" replay --compile-only "$root/scripts/probe.cu" >/dev/null 2>&1 || status=$?
  ((status == 3)) || return 0
  echo "Found no CUDA toolkit." >&2
  "$root/scripts/fetch-nvrtc" 13.0 >/dev/null ||
    fail "Or install the CUDA toolkit, 12.0 or newer: https://developer.nvidia.com/cuda-downloads"
}
