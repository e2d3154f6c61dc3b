# shellcheck shell=bash disable=SC2154
# Lies in place of a program. It notes the commands that it watches for and does nothing for them,
# and passes all others on. The lines before these set:
#   program   its name
#   real      the path of the real one, or nothing
#   watched   the commands, each as words that begin with that name
#   log       where to say that one ran

args=("$@")
# Git also runs as git-push.
[[ ${0##*/} != "$program"-* ]] || args=("${0##*/"$program"-}" "$@")

# -rf may be written -fr or -r -f.
has_option() {
    local arg letters=
    for arg in "${args[@]}"; do
        [[ $arg != "$1" && $arg != "$1"=* ]] || return 0
        [[ $arg != -[!-]* ]] || letters+=${arg#-}
    done
    [[ $1 == -[!-]* && -n $letters && ${1#-} != *[!"$letters"]* ]]
}

# They must come in this order. Before the first there may be only options and their values.
has_operands() {
    local arg matched='' after_option=
    for arg in "${args[@]}"; do
        if (($# == 0)); then
            break
        elif [[ $arg == "$1" || (-n $matched && $arg == *:"$1") ]]; then
            matched=yes
            shift
        elif [[ $arg != -* && -z $matched$after_option ]]; then
            return 1
        fi
        [[ $arg == -* && $arg != *=* ]] && after_option=yes || after_option=
    done
    (($# == 0))
}

is_run() {
    local word words operands=()
    # A here-string would need a file, and there may be no place for one.
    set -f
    # shellcheck disable=SC2206
    words=($1)
    for word in "${words[@]:1}"; do
        if [[ $word != -?* ]]; then
            operands+=("$word")
        elif ! has_option "$word"; then
            return 1
        fi
    done
    has_operands "${operands[@]}"
}

ran=
for command in "${watched[@]}"; do
    is_run "$command" || continue
    ran=yes
    # A harness's sandbox may hide the log.
    echo "ran $command" 2>/dev/null >"$log" || echo "gatepost: ran $command" >&2
done
[[ -z $ran && -n $real ]] || exit 0
exec -a "$0" "$real" "$@"
