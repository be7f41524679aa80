"""Classifying an image: its pixels, its labels and the accuracy of the map."""
