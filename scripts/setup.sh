# shellcheck shell=bash
# Sourced by the other scripts. `provide NEED...` installs whichever of the needs below are missing,
# from the first source that has them: the system's packages, conda-forge, PyPI. The last two go
# under the build folder. If anything is still missing, it lists that and exits.
#
#   CUCTOR_BUILD_DIR   the build folder (default: build)
#   CUCTOR_SOURCES     the sources to try (default: "apt conda pip"; "" installs nothing)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${CUCTOR_BUILD_DIR:-$root/build}")
conda_prefix=$build/deps/conda
venv=$build/deps/venv
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# Keeps tests and benchmarks out of the cache in the home folder.
export CUCTOR_CACHE_DIR=${CUCTOR_CACHE_DIR:-$build/tests/header_cache}

declare -A description offers

# need NAME DESCRIPTION APT CONDA [PIP]. It is met if has_NAME succeeds, or else NAME is a command.
need() {
  description[$1]=$2 offers[apt:$1]=$3 offers[conda:$1]=$4 offers[pip:$1]=${5-}
}
need g++ "a C++17 compiler" g++ "gcc=13 gxx=13"
need cmake "CMake 3.25 or later" cmake cmake cmake
need ninja Ninja ninja-build ninja ninja
need clang "LLVM and Clang 22, with their headers" \
  "clang-22 libclang-22-dev libclang-cpp22-dev llvm-22-dev" "clangdev=22 llvmdev=22 gcc=13 gxx=13"
need nvcc "the CUDA toolkit, 12 or later" "" \
  "cuda-version=13.0 cuda-nvcc cuda-cudart-dev cuda-driver-dev cuda-cuobjdump libcurand-dev gcc=13 gxx=13" \
  "cuda-toolkit[nvcc,cudart,cccl,curand]==13.0.*"
need python3 "Python 3.9 or later" python3 python
need gtest "GoogleTest and GoogleMock" "libgtest-dev libgmock-dev" "gtest gmock"
need eigen "Eigen 3" libeigen3-dev eigen
need glm GLM libglm-dev glm
need make "GNU Make" make make
need git Git git git
need ccache ccache ccache ccache
need pkg-config pkg-config pkg-config pkg-config
need groff groff groff-base groff
need file "file, which CPack uses" file file
need sccache "sccache 0.9 or later" "" "sccache>=0.9"
need newest_cmake "the newest CMake" "" "" cmake
need meson Meson "" "" meson
need scikit-build-core "scikit-build-core, which builds the wheel" "" "" "scikit-build-core>=1.0"
need clang-format-22 clang-format-22 clang-format-22 clang-format-22
need clang-tidy-22 clang-tidy-22 clang-tidy-22 ""
need clangd-22 clangd-22 clangd-22 ""
need shellcheck ShellCheck shellcheck shellcheck
need ruff Ruff "" "" "ruff==0.17.*"
need mypy mypy "" "" "mypy==2.5.*"

# shellcheck disable=SC2034  # The scripts choose from these.
{
  build_needs=(g++ cmake ninja clang nvcc)
  test_needs=(python3 gtest eigen glm make git ccache pkg-config groff file)
  lint_needs=(git python3 clang-format-22 clang-tidy-22 shellcheck ruff mypy)
}

# at_least VERSION COMMAND...: whether the first version that the command prints is new enough.
at_least() {
  local found
  found=$("${@:2}" 2>/dev/null | grep -oE '[0-9]+\.[0-9]+(\.[0-9]+)?' | sed -n 1p) &&
    printf '%s\n' "$1" "$found" | sort -CV
}
has_header() { [[ -e /usr/include/$1 || -e /usr/local/include/$1 || -e $conda_prefix/include/$1 ]]; }
has_cmake() { at_least 3.25 cmake --version; }
has_nvcc() { at_least 12.0 "${CUDACXX:-nvcc}" --version; }
has_python3() { at_least 3.9 python3 --version; }
has_sccache() { at_least 0.9 sccache --version; }
has_newest_cmake() { [[ -x $venv/bin/cmake ]]; }
has_gtest() { has_header gtest/gtest.h && has_header gmock/gmock.h; }
has_eigen() { has_header eigen3/Eigen/Core; }
has_glm() { has_header glm/glm.hpp; }
has_clang() {
  local config
  for config in ${LLVM_ROOT:+"$LLVM_ROOT/bin/llvm-config"} llvm-config-22 llvm-config; do
    [[ $("$config" --version 2>/dev/null) == 22.* &&
      -e $("$config" --includedir)/llvm/Support/Error.h &&
      -e $("$config" --includedir)/clang/Tooling/Tooling.h &&
      -e $("$config" --libdir)/libclang-cpp.so ]] && return
  done
  return 1
}

step() { printf '\n== %s\n' "$*"; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_from_apt() {
  command -v apt-get >/dev/null || return
  ((EUID == 0)) || command -v sudo >/dev/null || return
  step "Installing from the system's packages: $*"
  as_root apt-get update -qq || true # One unreachable repository need not stop the others.
  local package available=()
  for package; do
    [[ $(apt-cache policy "$package") == *Candidate:\ [0-9]* ]] && available+=("$package")
  done
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${available[@]}" >/dev/null
}

install_from_conda() {
  local conda action=create
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return
  step "Installing from conda-forge into $conda_prefix: $*"
  [[ -d $conda_prefix/conda-meta ]] && action=install
  "$conda" "$action" --yes --quiet --prefix "$conda_prefix" --override-channels -c conda-forge "$@"
}

install_from_pip() {
  # Debian ships Python without the module that puts pip in a virtual environment.
  if ! python3 -c 'import ensurepip' 2>/dev/null; then
    [[ " ${sources[*]} " == *" apt "* ]] && install_from_apt python3-venv || return
  fi
  step "Installing from PyPI into $venv: $*"
  python3 -m venv "$venv" && "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

add_to_path() { [[ ! -d $1 || :$PATH: == *:$1:* ]] || PATH=$1:$PATH; }

# Makes visible what this run or an earlier one installed.
activate() {
  add_to_path "$conda_prefix/bin"
  if [[ -d $conda_prefix && :${CMAKE_PREFIX_PATH-}: != *:$conda_prefix:* ]]; then
    export CMAKE_PREFIX_PATH=$conda_prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  fi
  # Last, so that the newest CMake is tested beside the system's and not instead of it.
  [[ :$PATH: == *:$venv/bin:* ]] || PATH=$PATH:$venv/bin
  has_cmake || PATH=$venv/bin:$PATH

  local toolkit
  for toolkit in "$venv"/lib/python*/site-packages/nvidia/cu13; do
    [[ -x $toolkit/bin/nvcc ]] || continue
    # Wheels cannot hold the links that nvcc and CMake look for.
    ln -sfn lib "$toolkit/lib64"
    ln -sf libcudart.so.13 "$toolkit/lib/libcudart.so"
    add_to_path "$toolkit/bin"
  done
  has_nvcc || add_to_path "${CUDA_HOME:-/usr/local/cuda}/bin"
  hash -r
}

# Sets `missing` to those of the arguments that are not met.
find_missing() {
  activate
  missing=()
  local name
  for name; do
    if declare -F "has_$name" >/dev/null; then
      "has_$name" || missing+=("$name")
    else
      command -v "$name" >/dev/null || missing+=("$name")
    fi
  done
}

# Fails if anything is still missing, and leaves that in `missing`.
try_to_provide() {
  local source name sources packages words
  read -ra sources <<<"${CUCTOR_SOURCES-apt conda pip}"
  find_missing "$@"
  for source in "${sources[@]}"; do
    packages=()
    for name in "${missing[@]}"; do
      read -ra words <<<"${offers[$source:$name]}"
      packages+=("${words[@]}")
    done
    ((${#packages[@]})) || continue
    "install_from_$source" "${packages[@]}" || true # What counts is whether the needs are met.
    find_missing "$@"
  done
  ((${#missing[@]} == 0))
}

# list_missing SEVERITY
list_missing() {
  local source name
  echo "$1: these are missing, and could not be installed:" >&2
  for name in "${missing[@]}"; do
    echo "  ${description[$name]}"
    for source in apt conda pip; do
      [[ -z ${offers[$source:$name]} ]] || echo "      $source: ${offers[$source:$name]}"
    done
  done >&2
}

provide() {
  try_to_provide "$@" && return
  list_missing error
  exit 1
}

# configure CMAKE_OPTIONS...: a folder that is already configured keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" --log-level=WARNING "$@"
}

# compile TARGET...: a file that includes Clang's AST headers needs over a gigabyte.
compile() {
  local room
  room=$(awk '/^MemAvailable:/ { print int($2 / 1500000) }' /proc/meminfo)
  cmake --build "$build" --parallel $((room < 1 ? 1 : room < jobs ? room : jobs)) --target "$@"
}
