"""What the memory, the terms, the copied marks and the check achieve."""
