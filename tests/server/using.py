"""A script's use of a running server."""

import json
from urllib.request import Request, urlopen

from tests.processes import wait_for

FIRST_MEMBER = """
from apps.datasets.examples import add_example
ada = User.objects.create_user("ada", is_staff=True)
add_example(ada, "diabetes")
print(ApiToken.issue(user=ada, name="script"))
"""


class Script:
    def __init__(self, url, token, **headers):
        self.url, self.headers = url, {"Authorization": f"Bearer {token}", **headers}

    def read(self, path, body=None):
        request = Request(self.url + path, body and json.dumps(body).encode(), self.headers)
        with urlopen(request, timeout=120) as response:
            return response.read()

    def ask(self, path, body=None):
        return json.loads(self.read(f"/api/{path}", body))

    def finish_experiment(self, version=1):
        """Launch one on this version of a dataset, and return its runs once all have finished."""
        plan = {"versions": [version], "methods": ["wm", "mean"], "validation": {"folds": 2}}
        path = f"experiments/{self.ask('experiments', plan)['id']}"
        wait_for(lambda: self.ask(path)["state"] not in ("waiting", "running"), seconds=300)
        runs = self.ask(f"{path}/runs")["items"]
        assert {run["state"] for run in runs} == {"finished"}, runs
        return runs
