"""Turn a picture into an input that is made as the training inputs were."""
