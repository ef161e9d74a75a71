"""Work that outlasts a request: its row, its queue and its process."""
