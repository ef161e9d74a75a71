"""TIFF files: which pages make the picture, their scale and colours, and what libvips cannot decode."""
