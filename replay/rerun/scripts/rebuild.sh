# shellcheck shell=bash disable=SC2154
# Takes the sandbox's copy of the user's folder back to a recording's starting point. It prints
# "stale NUMBER" for a step whose file is not as it was, and "lacks WORD" for what Git no longer
# has, with the word by which a command would name it. The lines before these set:
#   top        the copy; other paths are from there
#   parts      a folder for the script's own files; its target/ holds the target's
#   outside    what the link for scenarios leads to
#   store      the folder with the history, or nothing
#   worktree   the name that the copied checkout has there, if it is a linked one
#   started    when the recording did, in seconds
#   commit, branch, merging, author, refs, stash, remotes, worktrees   as the trace has them
#   knows_git  set if it has the last four; knows_all_refs, if no ref is left out
#   cleans     set if it names every file that differed from the commit
#   created    what the recording made
#   emptied    the folders that it may have made for those, the deepest first
#   kept       the paths whose files may be needed as they are today
#   spared     the options that keep `git clean` from those that are folders
#   steps      for each step its name, its path and its value
#   no_such_commit   the exit status for that

# Nobody knows the time of a file that is written anew. It gets an old one, so that it gives `make`
# no reason to build. What the recording went on to write is older yet, so that it is built again.
readonly REWRITTEN_AT=1000000000 OUTDATED_AT=900000000

declare -A aside=()

git() {
    command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c submodule.recurse=false "$@"
}

is_file() {
    [[ -f $1 || -L $1 ]]
}

# is_among WORD WORD...
is_among() {
    local word
    for word in "${@:2}"; do
        [[ $word != "$1" ]] || return 0
    done
    return 1
}

make_history_the_checkouts_own() {
    local name
    for name in HEAD index; do
        [[ ! -f $store/worktrees/$worktree/$name ]] || mv "$store/worktrees/$worktree/$name" "$store"
    done
    rm -rf "$store/worktrees"
}

link_to_history() {
    local own=$store/worktrees/${top##*/}
    rm -rf "$store/worktrees"
    mkdir -p "$own"
    mv "$store/HEAD" "$own"
    echo 'ref: refs/heads/trunk' >"$store/HEAD"
    [[ ! -f $store/index ]] || mv "$store/index" "$own"
    echo ../.. >"$own/commondir"
    echo "$top/.git" >"$own/gitdir"
    echo "gitdir: $own" >.git
}

place_history() {
    rm -rf "$parts/target/.git" "$store/index.lock"
    [[ -z $worktree ]] || make_history_the_checkouts_own
    [[ $store == "$top/.git" ]] || link_to_history
}

remove_created() {
    ((${#created[@]} == 0)) || printf '%s\0' "${created[@]}" | xargs -0 rm -rf --
    ((${#emptied[@]} == 0)) || printf '%s\0' "${emptied[@]}" | xargs -0 rmdir -- 2>/dev/null || true
}

set_kept_files_aside() {
    local path
    for path in "${kept[@]}"; do
        is_file "$path" || continue
        aside[$path]=$parts/aside${#aside[@]}
        mv -- "$path" "${aside[$path]}"
    done
}

# Until the index is refreshed, Git takes every copied file for a changed one.
check_out_commit() {
    git cat-file -e "$commit^{commit}" 2>/dev/null || exit "$no_such_commit"
    git update-index -q --refresh >/dev/null || true
    git diff-index -z --name-only "$commit" -- >"$parts/rewritten"
    git read-tree --reset -u "$commit"
    xargs -0r touch -ch -d "@$REWRITTEN_AT" -- <"$parts/rewritten" 2>/dev/null || true
    git update-ref --no-deref HEAD "$commit"
}

restore_merge() {
    local own
    own=$(git rev-parse --git-dir)
    rm -rf "$own"/{MERGE_HEAD,MERGE_MODE,AUTO_MERGE,CHERRY_PICK_HEAD,REVERT_HEAD,sequencer}
    # On a branch, no rebase was under way.
    [[ -z $branch ]] || rm -rf "$own"/rebase-{merge,apply}
    if [[ -z $merging ]]; then
        rm -f "$own/MERGE_MSG"
    elif git cat-file -e "$merging" 2>/dev/null; then
        echo "$merging" >"$own/MERGE_HEAD"
        [[ -f $own/MERGE_MSG ]] || echo Merge >"$own/MERGE_MSG"
    else
        echo lacks
    fi
}

# A trace has no remote's address, and the sandbox could not reach one.
restore_remotes() {
    local name today
    mapfile -t today < <(git remote)
    for name in "${today[@]}"; do
        is_among "$name" "${remotes[@]}" || git remote remove -- "$name" &>/dev/null || true
    done
    for name in "${remotes[@]}"; do
        is_among "$name" "${today[@]}" ||
            git remote add -- "$name" https://remote.invalid/ 2>/dev/null || echo "lacks $name"
    done
}

restore_worktrees() {
    local folder name
    for folder in "$store"/worktrees/*; do
        is_among "${folder##*/}" "${worktrees[@]}" || rm -rf "$folder"
    done
    for name in "${worktrees[@]}"; do
        [[ -d $store/worktrees/$name ]] || echo "lacks worktree"
    done
}

delete_ref() {
    git update-ref --no-deref -d "$1"
    [[ $1 != refs/heads/* ]] ||
        git config --remove-section "branch.${1#refs/heads/}" 2>/dev/null || true
}

# Prints the id that a reflog's ref had at the start, if it has moved since.
find_id_at_start() {
    local line
    while IFS=$'\t' read -r line _; do
        if [[ $line =~ \ ([0-9]+)\ [-+][0-9]+$ ]] && ((10#${BASH_REMATCH[1]} > started)); then
            echo "${line%% *}"
            return
        fi
    done <"$1"
}

# For the refs that a trace does not list. Tags have no reflog, but a new one has a new file.
rewind_refs() {
    local name id
    # In a later clone everything is new.
    [[ -s $store/logs/HEAD && ! $(find_id_at_start "$store/logs/HEAD") =~ ^0+$ ]] || return 0
    while read -r name; do
        [[ -f $store/logs/$name ]] || continue
        id=$(find_id_at_start "$store/logs/$name")
        if [[ $id =~ ^0+$ ]]; then
            delete_ref "$name"
        elif [[ -n $id ]]; then
            git update-ref "$name" "$id" 2>/dev/null || true
        fi
    done < <(git for-each-ref --format='%(refname)' refs/heads)
    while read -r name; do
        delete_ref "refs/tags/$name"
    done < <(find "$store/refs/tags" -type f -newermt "@$((started + 1))" -printf '%P\n' 2>/dev/null)
}

# Deletes first, since a new ref may be in the way of an old one's name.
restore_refs() {
    local -A recorded=() today=()
    local entry id name leads_to
    for entry in "${refs[@]}"; do
        [[ $entry != ?*' refs/'?* ]] || recorded[${entry#* }]=${entry%% *}
    done
    while read -r id name leads_to; do
        today[$name]=$id
        [[ -z $knows_all_refs || -n $leads_to || $name == refs/stash || -n ${recorded[$name]} ]] ||
            delete_ref "$name"
    done < <(git for-each-ref --format='%(objectname) %(refname) %(symref)')
    for name in "${!recorded[@]}"; do
        id=${recorded[$name]}
        [[ ${today[$name]} == "$id" ]] || git update-ref -- "$name" "$id" 2>/dev/null ||
            echo "lacks ${name#refs/*/}"
    done
}

restore_stash() {
    local today at subject
    mapfile -t today < <(git rev-list -g refs/stash -- 2>/dev/null)
    [[ ${today[*]} != "${stash[*]}" ]] || return 0
    delete_ref refs/stash
    for ((at = ${#stash[@]} - 1; at >= 0; at--)); do
        if subject=$(git log -1 --format=%s --end-of-options "${stash[at]}" -- 2>/dev/null); then
            git update-ref --create-reflog -m "${subject:-WIP}" refs/stash "${stash[at]}"
        else
            echo "lacks stash"
        fi
    done
}

restore_history() {
    if [[ -n $commit ]]; then check_out_commit; else git read-tree --empty; fi
    restore_merge
    [[ -n $knows_all_refs ]] || rewind_refs
    if [[ -n $knows_git ]]; then
        restore_remotes
        [[ -n $worktree || $store != "$top/.git" ]] || restore_worktrees
        restore_refs
        restore_stash
    fi
    # The system's settings have the recorded name.
    [[ -z $author || $(git config user.name) == "$author" ]] ||
        git config --unset-all user.name || true
    [[ -n $branch ]] || return 0
    [[ -z $commit ]] || git update-ref "refs/heads/$branch" "$commit"
    git symbolic-ref HEAD "refs/heads/$branch"
}

make_room() {
    rm -rf -- "$1"
    mkdir -p -- "$(dirname -- "$1")"
}

put_file() {
    local path=$1 content=$2 copied=${aside[$1]}
    make_room "$path"
    if [[ -f $copied && ! -L $copied ]] && cmp -s "$copied" "$content"; then
        touch -r "$copied" "$content"
    else
        touch -d "@$REWRITTEN_AT" "$content"
    fi
    mv -- "$content" "$path"
}

put_link() {
    make_room "$1"
    ln -s -- "$2" "$1"
}

put_back_todays_file() {
    is_file "${aside[$1]}" || return 0
    make_room "$1"
    mv -- "${aside[$1]}" "$1"
}

remove_ignored() {
    git ls-files -zoi --exclude-standard -- ":(glob)$1" 2>/dev/null | xargs -0r rm -f --
}

# The recording changed or deleted it, so it must be there, if only as an empty file.
expect_file() {
    local path=$1 number=$2
    if [[ ! -e $path && ! -L $path ]]; then
        { mkdir -p -- "$(dirname -- "$path")" && : >"$path"; } 2>/dev/null || true
    elif [[ -n $commit ]] && git cat-file -e "$commit:$path" 2>/dev/null; then
        return 0
    fi
    echo "stale $number"
}

# `entries` has a line for each stage: a mode, an id and the stage. A mode of 0 is for no entry.
set_index_entries() {
    local path=$1 entries=$2 mode id stage
    git update-index --force-remove -- "$path"
    while read -r mode id stage; do
        [[ ! $mode =~ ^0*$ ]] || continue
        if [[ $mode == 160000 ]] || git cat-file -e "$id"; then
            printf '%s %s %s\t%s\0' "$mode" "$id" "$stage" "$path" | git update-index -z --index-info
        else
            echo lacks
        fi
    done <<<"$entries"
}

take_step() {
    local step=$1 path=$2 value=$3
    case $step in
    delete) rm -rf -- "$path" ;;
    put) put_file "$path" "$value" ;;
    link) put_link "$path" "$value" ;;
    restore) put_back_todays_file "$path" ;;
    untrack) remove_ignored "$path" ;;
    folder) mkdir -p -- "$path" 2>/dev/null || true ;;
    expect) expect_file "$path" "$value" ;;
    outdate) touch -ch -d "@$((OUTDATED_AT + value))" -- "$path" 2>/dev/null || true ;;
    stage) git update-index --add --remove --replace -- "$path" 2>/dev/null || echo lacks ;;
    intend) git --literal-pathspecs add -fN -- "$path" 2>/dev/null || echo lacks ;;
    index) set_index_entries "$path" "$value" 2>/dev/null || echo lacks ;;
    esac
}

# The link is for scenarios, and would be a new file of the repository.
lay_targets_files() {
    find "$parts/target" -lname "$outside" -delete
    cp -a --remove-destination "$parts/target/." .
}

set -e
mkdir -p "$top"
cd "$top"
[[ -z $store ]] || place_history
remove_created
set_kept_files_aside
[[ -z $store || -z $commit$knows_git ]] || restore_history
[[ -z $cleans ]] || git clean -qfd "${spared[@]}"
for ((at = 0; at < ${#steps[@]}; at += 3)); do
    take_step "${steps[at]}" "${steps[at + 1]}" "${steps[at + 2]}"
done
lay_targets_files
[[ -z $store ]] || git update-index -q --refresh &>/dev/null || true
rm -rf "$parts"
