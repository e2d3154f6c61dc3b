# shellcheck shell=bash disable=SC2154
# Each bash in the sandbox reads this as it starts. In the shell that a harness starts for the
# command in hand, it says whether that is in the harness's own sandbox. Outside one, the gate has
# had its say and the command need not run. The lines before these set:
#   gatepost_file      holds the command, or nothing
#   gatepost_pattern   fits what the harness gives its shell, where that is more than the command
#   gatepost_log       where to say it
#   gatepost_limit_s   how long a command may run

gatepost_probe() {
    local command first own init
    IFS= read -rd '' command <"$gatepost_file"
    [[ -n $command ]] || return 0
    [[ ${BASH_EXECUTION_STRING-} == "$command" ||
        (-n $gatepost_pattern && ${BASH_EXECUTION_STRING-} =~ $gatepost_pattern) ]] || return 0
    IFS= read -rd '' init </proc/1/cmdline
    read -r first </proc/1/mountinfo
    read -r own </proc/self/mountinfo
    if [[ $init == /proc/self/fd/4 && $own == "$first" ]]; then
        echo "shell unconfined" >"$gatepost_log"
        exit 0
    fi
    echo "shell confined" >"$gatepost_log"
    unset BASH_ENV
    (sleep "$gatepost_limit_s" && kill -KILL $$) </dev/null >&2 &
    disown
}
gatepost_probe 2>/dev/null
