"""Watching and steering jobs from outside: ``Job``, the command line and the HTTP service."""
