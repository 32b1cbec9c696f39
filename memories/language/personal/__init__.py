"""Finds e-mail addresses, phone numbers and health data in English and Chinese, in linear time."""
