"""Writing files safely, snapshots of a run, and fingerprints of its inputs."""
