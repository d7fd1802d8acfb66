#!/usr/bin/env bash
# Gives the Action's later steps the cache's key, the configuration's folder, and whether there is an event to answer.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

if [[ $CONFIG == /* || /$CONFIG/ == */../* || $CONFIG == *$'\n'* ]]; then
    echo "::error::config must be a path inside the repository, such as .github/logdoc.toml"
    exit 2
fi

# A tag can move, and hashFiles sees only the workspace, so the key is a hash of the sources.
sources=$(find Cargo.toml Cargo.lock build.rs crates patterns src -type f -print0 | LC_ALL=C sort -z |
    xargs -0 sha256sum | sha256sum)

case $GITHUB_EVENT_NAME in
    issues | issue_comment | discussion | discussion_comment | workflow_run) answers=true ;;
    *) answers=false ;;
esac

# No folder means the whole branch.
folder=$(dirname "$CONFIG")
[[ $folder != . ]] || folder=

{
    echo "key=logdoc-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-${sources%% *}"
    echo "answers=$answers"
    echo "folder=$folder"
} >>"$GITHUB_OUTPUT"
