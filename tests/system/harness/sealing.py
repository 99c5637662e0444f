"""The database's sealed values, opened as someone who has a key file would open them."""
import base64
import os
import re

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM


def seal(key, context, plain):
    nonce = os.urandom(12)
    return b"\x01" + nonce + AESGCM(key).encrypt(nonce, plain, context.encode())


def unseal(key, context, sealed):
    """Gives None if the key does not open it."""
    try:
        return AESGCM(key).decrypt(sealed[1:13], sealed[13:], context.encode())
    except InvalidTag:
        return None


def data_keys(centre):
    master = base64.b64decode(re.search(r"^key = (.*)$", centre.key_file.read_text(), re.M)[1])
    return {purpose: unseal(master, f"data key {purpose}", wrapped)
            for purpose, wrapped in centre.sql("SELECT purpose, wrapped FROM data_key")}
