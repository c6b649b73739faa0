# shellcheck shell=sh
# Source this from any POSIX shell. Each function returns selfid's own exit status.

selfid_whoami() { command selfid whoami "$@"; }
selfid_claim() { command selfid claim "$@"; }
selfid_where() { command selfid where "$@"; }
selfid_send() { command selfid send "$@"; }
selfid_spawn() { command selfid spawn "$@"; }

# Corrects this shell's own terminal variables.
selfid_env() { eval "$(command selfid env --shell sh -- "$@" || echo "return $?")"; }
