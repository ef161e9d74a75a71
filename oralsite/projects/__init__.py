"""Projects, sites, people and roles, the access rule and the audit trail."""
