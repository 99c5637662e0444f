"""A program's wall clock, set wrong with libfaketime, which the sanitizers cannot run beside."""
import glob


def faked(offset):
    return {"LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
            "FAKETIME": offset, "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
