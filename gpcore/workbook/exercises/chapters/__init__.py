"""One module for each chapter with exercises: chNN_name.py lists those of NN_name.ipynb."""
