"""Every write to projects, members, invitations, accounts and tokens."""
