"""Reads a project's source, without running any of it, and plans a harness."""
