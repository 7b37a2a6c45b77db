"""From a reader's table to a verdict and a file of predictions: all but the modelling itself."""
