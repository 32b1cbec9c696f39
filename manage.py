#!/usr/bin/env python
from memplatform.cli import main

if __name__ == "__main__":
    main()
