"""What the benchmarks of the live path share: servers, a load client and the oTree app."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))  # For tests.support, which starts the servers.
