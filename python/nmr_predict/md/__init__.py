"""Simulated conformations of a manifest's proteins, for training and scoring the trajectory model."""
