# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { printf '%s: %s\n' "$(basename "$0")" "$*" >&2; }

fail() { say "$@" && exit 1; }

# Sets scratch to a folder that goes when the script ends.
make_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}

# Arguments are PACKAGE, or PACKAGE:COMMAND where any copy of the command will do, such as a
# cluster's own MPI. Where it cannot install, it sets cannot_install and carries on, since CMake may
# find the libraries elsewhere.
install_missing() {
  command -v apt-get >/dev/null || { cannot_install=1 && return 0; }
  local entry missing=() as_root=()
  for entry in "$@"; do
    if [[ $entry == *:* ]]; then
      command -v "${entry#*:}" >/dev/null && continue
    elif [[ $(dpkg-query -W -f='${db:Status-Status}' "$entry" 2>/dev/null) == installed ]]; then
      continue
    fi
    missing+=("${entry%:*}")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || sudo -v; }; then
      say "that needs root: apt-get install ${missing[*]}"
      cannot_install=1
      return 0
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be refreshed"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_tools() {
  install_missing "g++:${CXX:-c++}" cmake:cmake make:make libhwloc-dev libhwy-dev libfmt-dev \
    libcli11-dev nlohmann-json3-dev libeigen3-dev libgtest-dev libgmock-dev "$@"
}

conda_tool() {
  local tools
  tools=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}") || true
  [[ $tools ]] && head -n 1 <<<"$tools"
}

# Puts the packages of environment.yml in front of PATH. A site's MPI stays, and with it the compiler
# that it was built for.
use_conda_environment() {
  local tool prefix=$root/build/conda site_has='^$'
  tool=$(conda_tool) || { say "there is no conda or micromamba either; trying with what is here" && return; }
  if [[ ! -f $prefix/complete ]]; then
    ! command -v mpicxx >/dev/null || site_has='- (openmpi|cxx-compiler)'
    mkdir -p "$root/build"
    rm -rf "$prefix"
    grep -vE -- "$site_has" "$root/environment.yml" >"$prefix.yml"
    say "installing the packages of environment.yml in $prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$tool" env create --quiet --prefix "$prefix" --file "$prefix.yml" >&2
    touch "$prefix/complete"
  fi
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}

install_plot_tools() {
  python3 -c 'import matplotlib' 2>/dev/null || install_missing python3-matplotlib
}

# Installs these Python packages in the build folder, and sets python_tools to their programs' folder.
install_python_tools() {
  install_missing python3-venv
  python_tools=$root/build/python-tools/bin
  [[ -x $python_tools/pip ]] || python3 -m venv "${python_tools%/bin}"
  "$python_tools/pip" install --quiet --disable-pip-version-check "$@"
}

# Configures a preset of CMakePresets.json, and sets build_folder.
configure() {
  local preset=$1
  shift
  build_folder=$root/build/$preset
  case $preset in
    default)
      build_folder=$root/build
      install_build_tools libopenmpi-dev:mpicxx openmpi-bin:mpiexec
      [[ ! ${cannot_install:-} ]] || use_conda_environment
      ;;
    openmpi | lint | clang | fuzz | no-*) install_build_tools ninja-build:ninja libopenmpi-dev openmpi-bin ;;
    smpi) install_build_tools ninja-build:ninja libsimgrid-dev:smpicxx ;;
    mpich) install_build_tools ninja-build:ninja libmpich-dev mpich ;;
  esac
  cmake -S "$root" --preset "$preset" --log-level=WARNING "$@" >/dev/null
}

build() {
  say "building in $build_folder"
  cmake --build "$build_folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}" "$@" >&2
}

# Reads Make's or Ninja's output. On a terminal it rewrites one line; a file gets one for each quarter.
show_progress() {
  local line percent shown=0
  while IFS= read -r line; do
    [[ $line =~ ^\[\ *([0-9]+)(%|/([0-9]+))\] ]] || continue
    percent=$((100 * BASH_REMATCH[1] / ${BASH_REMATCH[3]:-100}))
    if [[ -t 2 ]]; then
      printf '\r[%3d%%] after %d s' "$percent" $SECONDS >&2
      shown=1
    elif ((percent / 25 > shown)); then
      shown=$((percent / 25))
      say "built $percent%"
    fi
  done
  if [[ -t 2 ]] && ((shown)); then echo >&2; fi
}

# As build, with the output in a file, whose end is shown if the build fails.
build_with_progress() {
  local log=$build_folder/build.log
  say "building; the log is $log"
  build "$@" 2>&1 | tee "$log" | show_progress && return
  tail -n 30 "$log" >&2
  fail "the build failed; the whole log is $log"
}

# Physical cores that this process may use.
cores() {
  local cpus per_core
  cpus=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
  per_core=$(LC_ALL=C lscpu | awk -F: '/^Thread/ { print $2 + 0 }')
  echo $((cpus > ${per_core:-1} ? cpus / ${per_core:-1} : 1))
}

# column NAME FILE: that column of a result CSV. A cell in quotes comes out empty.
column() {
  awk -F, -v name="$1" 'NR > 1 { gsub(/"[^"]*"/, ""); print $at; next }
    { while (++at <= NF && $at != name); if (at > NF) { print "no column " name >"/dev/stderr"; exit 1 } }' "$2"
}

# expect CODE PATTERN COMMAND...: it exits with CODE, and prints a line that matches.
expect() {
  local code=0 output
  output=$("${@:3}" 2>&1) || code=$?
  if ((code != $1)) || ! grep -E -- "$2" <<<"$output"; then
    printf '%s\n' "$output" >&2
    fail "expected exit $1 and '$2', but got exit $code from: ${*:3}"
  fi
}

median() { sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'; }

# That of the MPI that build_folder was built with.
mpiexec_path() { sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build_folder/CMakeCache.txt"; }

open_mpi_settings=(
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
)

# launch RANKS COMMAND...
launch() { env "${open_mpi_settings[@]}" "$(mpiexec_path)" -n "$@"; }

# Makes mpirun and mpiexec act as launch does, for commands that others wrote. It needs scratch.
put_mpirun_on_path() {
  mkdir "$scratch/launchers"
  printf '#!/usr/bin/env bash\nexec env %s %q "$@"\n' "${open_mpi_settings[*]}" "$(mpiexec_path)" |
    tee "$scratch/launchers/mpirun" >"$scratch/launchers/mpiexec"
  chmod +x "$scratch"/launchers/*
  PATH=$scratch/launchers:$PATH
}
