"""JAX: functions are made pure, and compiled for a few fixed shapes."""
