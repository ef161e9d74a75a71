"""Running a model on images, and taking it to another installation."""
