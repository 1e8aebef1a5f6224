# Sourced by the scripts that install tools or stacks outside the system.
# shellcheck shell=bash

# Make the folder $1 hold the packages that follow their source, conda or pip, unless it already does.
fill_prefix() {
    local prefix=$1 stamp="${1##*/} ${*:2}"
    [[ -f $prefix/installed.txt && $(<"$prefix/installed.txt") == "$stamp" ]] && return
    if [[ $2 == conda ]] && ! command -v micromamba >/dev/null; then
        echo "$3 comes from conda-forge, and micromamba is missing: see https://mamba.readthedocs.io" >&2
        exit 2
    fi

    echo "Installing ${*:3} into $prefix" >&2
    rm -rf "$prefix"
    if [[ $2 == conda ]]; then
        micromamba create --quiet --yes --root-prefix "${prefix%/*}/.downloads" --prefix "$prefix" \
            --channel conda-forge "${@:3}"
    else
        python3 -m venv "$prefix"
        "$prefix/bin/pip" install --quiet --disable-pip-version-check --no-compile "${@:3}"
    fi
    echo "$stamp" >"$prefix/installed.txt"
}
