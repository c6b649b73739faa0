_selfid_complete() {
    local line="${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX" found
    found=$(command selfid complete zsh -- "$line" 2>/dev/null)
    if [[ -n $found ]]; then compadd -- "${(@f)found}"; else _default; fi
}
# There is no compdef until compinit has run.
if (( $+functions[compdef] )); then compdef _selfid_complete selfid; fi
