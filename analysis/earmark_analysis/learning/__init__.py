"""Models that predict a label from audio: `train.train` makes one and `model.load_model` uses it."""
