"""Arrays in, arrays out: the panel, features and forward pass that training and serving share."""
