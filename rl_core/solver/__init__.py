"""Exact utilities and policies, at any discount from 0 to 1."""
