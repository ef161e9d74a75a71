"""The stored features of slides: what there is, downloading it and deleting it."""
