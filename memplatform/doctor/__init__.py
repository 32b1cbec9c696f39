"""Checks a deployment as this process would use it, and says how to mend it. It starts nothing and changes nothing."""
