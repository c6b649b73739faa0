#!/bin/sh
# spawn.sh SEAT [OPTIONS] -- CMD: open a pane, place SEAT there, then run CMD in it.
command -v selfid >/dev/null || {
    # An agent's login shell may have reset PATH. Look in the installation, or the checkout, that this is part of.
    script=$(command -p readlink -f -- "$0")
    PATH=$PATH:${script%/lib/*/selfid/shell/*}/bin:${script%/shell/*}/.venv/bin
}
exec selfid spawn "$@"
