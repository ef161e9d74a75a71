"""Writers of other tools' outline files. Pure."""
