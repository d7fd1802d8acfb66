"""`python -m logdoc_gpu`: the `logdoc` command, for where pip's script folder is not on the PATH."""

import os
import subprocess
import sys

from ._command import find_command

if __name__ == "__main__":
    try:
        command = [str(find_command()), *sys.argv[1:]]
        # Windows' exec starts another process and ends this one, which loses the exit status.
        if sys.platform == "win32":
            sys.exit(subprocess.call(command))
        os.execv(command[0], command)
    except OSError as error:
        print(f"logdoc: {error}", file=sys.stderr)
        sys.exit(2)
