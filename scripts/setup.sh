# shellcheck shell=bash
# Set-up shared by the other scripts and .ci/run. Everything it prints goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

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

# Installs what is missing of the build's Debian packages and the named ones. Elsewhere, CMake says what it lacks.
install_packages() {
  type -P apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in g++ cmake ninja-build libfmt-dev libcli11-dev nlohmann-json3-dev "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} == 0)) && has_libfuzzer && return 0
  ((EUID == 0)) || as_root=(sudo)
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
  cmake -S "$root" -B "$build" "${generator[@]}" --log-level=WARNING "$@" >&2 || fail "Could not configure the build."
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
