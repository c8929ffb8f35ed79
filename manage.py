#!/usr/bin/env python
"""The `swaylab` command, under the name that Django developers expect."""

from swaylab.cli import main

if __name__ == "__main__":
    main()
