"""`python -m lookout.daemon.restore FILE`, which `lookout restore-backup` runs. Prints one JSON object."""

import json
import sys
from pathlib import Path

from lookout.host.lock import claim
from lookout.system.errors import explain
from lookout.system.home import find_home
from lookout.upkeep.archive import restore_backup

if __name__ == "__main__":
    try:
        claim(home := find_home())
        print(json.dumps(restore_backup(home, Path(sys.argv[1]))))
    except Exception as error:
        print(json.dumps({"error": explain(error).as_json()}))
