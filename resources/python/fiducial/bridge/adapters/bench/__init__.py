"""What PyMeasure's and QCoDeS's instruments have in common: a class, a line, and named values."""
