"""Converting and choosing public models."""
