"""The network that predicts every species' change from the measured ones. Its evidence comes from the sampler."""
