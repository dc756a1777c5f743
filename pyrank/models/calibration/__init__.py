"""Turns a posterior into the draws that a result reports: it allows for correlated ballots."""
