"""Predicts every species' change from the measured ones, by predictors that the measurements themselves weigh."""
