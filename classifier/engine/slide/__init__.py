"""The slide recipe: tiles are embedded once, and a multiple-instance model learns from their bags."""
