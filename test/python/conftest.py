"""Finds the package, keeps EPICS on loopback, and adds each result to the count of `npm test`."""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "resources" / "python"))

os.environ.update(
    EPICS_CA_AUTO_ADDR_LIST="NO",
    EPICS_CA_ADDR_LIST="127.0.0.1",
    EPICS_CA_NAME_SERVERS="",
    EPICS_CAS_AUTO_BEACON_ADDR_LIST="NO",
    EPICS_CAS_INTF_ADDR_LIST="127.0.0.1",
    EPICS_CAS_BEACON_ADDR_LIST="127.0.0.1",
)


def pytest_runtest_logreport(report):
    results = os.environ.get("FIDUCIAL_TEST_RESULTS")
    if not results or (report.passed and report.when != "call"):
        return

    reason = report.longrepr[2] if report.skipped else ""
    with open(results, "a") as file:
        result = {"name": report.nodeid, "outcome": report.outcome, "reason": reason}
        print(json.dumps(result), file=file)
