"""Runs harnesses, in the sandbox and under the project's own interpreter."""
