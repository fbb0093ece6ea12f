"""Check the signature of Antlion's webhook. See docs/alerts.md."""

import base64
import hmac
import time


def verify(secret: str, id: str, timestamp: str, signature: str, body: bytes) -> bool:
    key = base64.b64decode(secret[6:] + "==") if secret.startswith("whsec_") else secret.encode()
    want = b"v1," + base64.b64encode(hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256"))
    return hmac.compare_digest(want, signature.encode()) and abs(time.time() - int(timestamp)) < 300
