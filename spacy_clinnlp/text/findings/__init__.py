"""Findings, their attributes and the recommendations that follow them up."""
