"""Run by `make` with the Python that it is about to use, which may be of any age."""

import sys

OLDEST = (3, 11)
NEWEST_WITH_ORANGE_WHEELS = (3, 13)


def check(version, environment):
    """Exits if this Python is too old, and warns if Orange may have to be compiled for it."""
    name = "Python " + ".".join(map(str, version))
    cure = "Delete " + environment + " if it exists, and run make again with PYTHON=python3.12."
    if version < OLDEST:
        sys.exit(name + " is too old: use 3.11, 3.12 or 3.13. " + cure)
    if version > NEWEST_WITH_ORANGE_WHEELS:
        risk = "Orange 3.40 has no wheels for " + name + ", so installing it may fail. If it does: "
        sys.stderr.write(risk + cure + "\n")


if __name__ == "__main__":
    check(sys.version_info[:2], sys.argv[1])
