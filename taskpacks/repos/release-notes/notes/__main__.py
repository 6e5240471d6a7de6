import json
import sys
from pathlib import Path

from notes.render import render

source, target = map(Path, sys.argv[1:])
target.parent.mkdir(parents=True, exist_ok=True)
target.write_text(render(json.loads(source.read_bytes())), encoding="utf-8")
