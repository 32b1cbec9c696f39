"""Backups that need no more than the ordinary role, which `pg_dump` cannot use under row-level security."""
