"""Agreement beyond chance between two sets of grades: two raters', or anyone's and the reference."""
