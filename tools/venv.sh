# Sourced by the scripts beside it. Sets $tools, and $venv once use_venv has run.

tools=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$tools

# use_venv NAME REQUIREMENTS...: makes target/NAME, unless it already holds these requirements.
use_venv() {
  venv=$(dirname "$tools")/target/$1
  shift
  if cat "$@" | cmp -s - "$venv/installed.txt" && [[ -x $venv/bin/python ]]; then
    return
  fi
  python3 -c 'import sys; sys.exit("Python 3.11 or newer is needed." if sys.version_info < (3, 11) else 0)'
  python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "${@/#/--requirement=}" >&2
  cat "$@" >"$venv/installed.txt"
}

# install_wheel: puts the wheel that scripts/package last built into $venv.
install_wheel() {
  local wheels=("$(dirname "$tools")"/target/dist/*.whl)
  [[ -f ${wheels[0]} ]] || { echo "There is no wheel: run scripts/package first." >&2; return 1; }
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-index --force-reinstall "${wheels[@]}"
}
