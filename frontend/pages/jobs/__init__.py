"""Following and cancelling a job."""
