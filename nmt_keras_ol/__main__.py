"""python -m nmt_keras_ol: the command, where its script is not on PATH."""

import sys

from nmt_keras_ol.cli import main

if __name__ == "__main__":
    sys.exit(main())
