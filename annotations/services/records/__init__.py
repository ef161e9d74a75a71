"""Finding, adding, correcting, merging and erasing patients, cases and images, through one writer."""
