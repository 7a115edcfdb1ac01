"""Overlapping communities: label propagation, then membership by likelihood. `detect.py` tells the whole story."""
