# shellcheck shell=bash
# Set-up and build steps that the scripts share. Each step does nothing when its work is done.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
downloads=$root/build-downloads
python_tools=$downloads/venv/bin

say() {
    printf '==> %s\n' "$*" >&2
}

fail() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

misused() {
    printf "%s: %s\nTry '%s --help'.\n" "$0" "$*" "$0" >&2
    exit 2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

apt_install() {
    [[ -v has_updated ]] || as_root apt-get -qq update || true
    has_updated=yes
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# A cluster node has no root, network or apt, and gets its libraries from modules or a prefix. So
# a failure here is not final: the build names whatever is really missing.
install_packages() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    apt_install "${missing[@]}" ||
        say "Could not install them with apt; going on, in case they are here by other means"
}

# The same search as cmake/Cuda.cmake.
find_nvcc() {
    PATH=${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin command -v nvcc
}

has_toolkit() {
    find_nvcc >/dev/null
}

has_gpu() {
    [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]
}

explain_missing_toolkit() {
    say "No CUDA Toolkit found, so only the commands that read profiles are built."
    say "To profile, install CUDA 12.2 or later (https://developer.nvidia.com/cuda-downloads), or point"
    say "CUDA_HOME at it, and run $0 again."
}

install_build_tools() {
    install_packages build-essential cmake ninja-build pkg-config python3 python3-venv \
        libsqlite3-dev libdw-dev libelf-dev libzstd-dev libjansson-dev libcminpack-dev \
        liblz4-dev libcmocka-dev uthash-dev
    if has_toolkit; then
        # CMake fetches the Sanitizer API with pip, if the toolkit lacks it.
        install_packages python3-pip "gcc-$(gcc -dumpversion)-offload-nvptx"
    fi
}

install_fuzzing_tools() {
    install_build_tools
    install_packages clang-14 libclang-rt-14-dev libomp-14-dev
}

install_python_tools() {
    local wanted=$root/scripts/requirements.txt installed=$downloads/venv/requirements.txt
    cmp --silent "$wanted" "$installed" && return
    say "Installing the Python tools of the tests in $downloads/venv"
    python3 -m venv "$downloads/venv" &&
        "$python_tools/pip" --quiet --disable-pip-version-check install --requirement "$wanted" &&
        cp "$wanted" "$installed"
}

# build_project FOLDER [CMAKE_OPTION...]
build_project() {
    local folder=$1 options=()
    shift
    [[ -f $folder/CMakeCache.txt ]] || options+=(-G Ninja)
    say "Building in $folder"
    cmake -S "$root" -B "$folder" --log-level=WARNING "${options[@]}" "$@" >&2
    cmake --build "$folder" --parallel "$(nproc)" >&2
}
