"""Runs a command for a test."""

import os
import subprocess


def execute(command, folder, **environment):
    """Returns the exit status, and all that the command printed."""
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    return done.returncode, done.stdout
