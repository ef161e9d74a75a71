"""Stored files: Django's storage, with a ledger of what each file held when it was written."""
