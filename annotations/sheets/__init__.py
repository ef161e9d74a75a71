"""Reading and writing spreadsheets as users save them. Pure."""
