"""Time and memory, alone and against other toolkits."""
