"""How fast output is masked with 50 secrets in all their encodings."""

import base64
import random
import time
from pathlib import Path

from bench.report import Report, Table
from lookout.system.redactor import Redactor
from lookout.vault.encodings import forms_of

CHUNK = 1 << 16


def run(largest: int = 100) -> Report:
    chance = random.Random(0)
    secrets = [base64.b64encode(chance.randbytes(chance.randint(9, 150))).decode() for _ in range(50)]
    redactor = Redactor()
    redactor.add({form: f"S{number}" for number, secret in enumerate(secrets) for form in forms_of(secret)})
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("src/**/*.py")))
    block = b"".join(
        source[start : start + 20_000] + chance.choice(secrets).encode()
        for start in range(0, 1 << 20, 20_000)
    )
    rows = []
    for megabytes in (max(largest // 10, 1), largest):
        data, stream = block * megabytes, redactor.stream()
        began = time.process_time()
        masks = sum(
            stream.feed(data[start : start + CHUNK]).count(b"[secret:S")
            for start in range(0, len(data), CHUNK)
        )
        speed = len(data) / 2**20 / (time.process_time() - began)
        rows.append((f"{len(data) / 2**20:.0f} MB", f"{speed:.0f} MB/s", f"{masks:,}"))
    return Report(Table(("Output", "Speed", "Secrets masked"), rows))
