import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memplatform.settings")
    os.environ.setdefault("MEMPLATFORM_DATABASE_POOL", "0")
    execute_from_command_line(sys.argv)
