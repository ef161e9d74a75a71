"""The sections of a study's results, as blocks of text, tables and charts."""
