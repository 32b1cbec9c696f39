"""Sends spans and metrics out of the process, and follows a request into its tasks."""
