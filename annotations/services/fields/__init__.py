"""The fields that a project defines for its patients and cases."""
