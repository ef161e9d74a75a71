"""What the REST routes share, and those of projects, jobs and the audit trail."""
