# shellcheck shell=bash
_selfid_complete() {
    local candidate
    COMPREPLY=()
    while IFS= read -r candidate; do
        COMPREPLY+=("$candidate")
    done < <(command selfid complete bash -- "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}
complete -o default -F _selfid_complete selfid
