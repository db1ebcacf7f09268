"""python main.py [-c CONFIG.py] [KEY=VALUE ...]; --help says more."""

import sys
from pathlib import Path

from nmt_keras_ol.cli import main

if __name__ == "__main__":
    sys.exit(main(default_config=Path(__file__).with_name("config.py")))
