#!/usr/bin/env bash
# Hands the event to logdoc as a file, so that none of its text passes through a shell.
set -euo pipefail

options=(--forge github --url "$GITHUB_SERVER_URL" --event "$GITHUB_EVENT_NAME" --payload "$GITHUB_EVENT_PATH")
[[ -z $CONFIG ]] || options+=(--config "$GITHUB_WORKSPACE/.logdoc-default-branch/$CONFIG")
exec "$RUNNER_TEMP/logdoc-bin/logdoc" bot "${options[@]}"
