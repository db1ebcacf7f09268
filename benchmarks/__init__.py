"""The programs behind the manual's figures. Run each as `python -m benchmarks.FOLDER.NAME`."""
