#!/usr/bin/env python
from oralsite.cli import main

if __name__ == "__main__":
    main()
