"""Each page of a table and its model: on a first visit, with nothing cached, and on the next."""

import gc
import statistics
from collections import defaultdict
from functools import partial
from importlib import import_module
from itertools import product

import numpy as np

from benchmarks.site import finish_jobs, installation
from benchmarks.tools import data, everyday_files, print_table, timed
from fuzzyweb.engine import read_table
from tests.fixtures.datasets import csv_bytes

MODEL_PAGES = {
    "Rules": "",
    "Try a case": "case/",
    "Decision table": "table/",
    "Terms": "terms/",
    "Response": "response/",
    "Errors": "errors/",
    "Use": "use/",
    "Check": "check/",
    "Refit": "refit/",
    "Report": "report.html",
}
GAUSSIAN_ROWS = 20_000


def model_pages(stored):
    return {title: stored.get_absolute_url() + page for title, page in MODEL_PAGES.items()}


def after_an_experiment(user, path, methods, folds):
    from apps.datasets.storage import add_dataset
    from apps.experiments import launching
    from fuzzyweb.engine.evaluation.experiments.contenders import Contender

    version = add_dataset(
        user, path.name, path.read_bytes(), target=read_table(path).columns[-1].name
    )
    contenders = [each for method in methods for each in Contender.grid(method)]
    plan = launching.define([version], contenders, validation={"folds": folds})
    experiment = launching.launch(user, [version], plan)
    finish_jobs()
    run = experiment.runs.get(fold=None)
    return {
        "Dataset": version.get_absolute_url(),
        "Its charts": f"{version.get_absolute_url()}charts/",
        "New experiment": f"/experiments/new/?dataset={version.pk}",
        "Experiment": experiment.get_absolute_url(),
        "Run": run.get_absolute_url(),
    } | model_pages(run.rule_base)


def gaussian_system(aggregation):
    """As FLL: 81 rules that add up four inputs from 0 to 1. All of them fire for every row."""

    def terms(count, width):
        return [f"term: t{at} Gaussian {at / 2} {width}" for at in range(count)]

    lines = ["Engine: sum"]
    for name in "abcd":
        lines += [f"InputVariable: {name}", "range: 0 1", *terms(3, 0.2)]
    lines += ["OutputVariable: y", "range: 0 4", f"aggregation: {aggregation}"]
    lines += ["defuzzifier: Centroid 100", *terms(9, 0.25)]
    lines += ["RuleBlock: rules", "conjunction: Minimum", "implication: Minimum"]
    for cell in product(range(3), repeat=4):
        conditions = " and ".join(f"{name} is t{at}" for name, at in zip("abcd", cell, strict=True))
        lines.append(f"rule: if {conditions} then y is t{sum(cell)}")
    return "\n".join(lines).encode()


def gaussian_pages(user):
    from django.core.files.uploadedfile import SimpleUploadedFile

    from apps.datasets.storage import add_dataset
    from apps.rulebases.library.attaching import store_attached
    from apps.rulebases.library.uploading import store_upload

    x = np.random.default_rng(0).random((4, GAUSSIAN_ROWS))
    columns = dict(zip("abcd", x, strict=True)) | {"y": x.sum(axis=0)}
    version = add_dataset(user, "sums.csv", csv_bytes(columns))
    for aggregation in ("Maximum", "UnboundedSum"):
        file = SimpleUploadedFile("sum.fll", gaussian_system(aggregation))
        [system] = store_upload(file, "", user).models
        yield aggregation, model_pages(store_attached(system, version, {}, user))


def clear_caches():
    from django.core.cache import cache

    from apps.datasets import models
    from apps.rulebases import caches

    cache.clear()
    caches._cache.clear()
    models._small_table.cache_clear()
    models._large_table.cache_clear()


def measured(client, cases):
    """For each page: the median and the slowest first visit, where that was, and the same later."""
    first, later = defaultdict(list), defaultdict(list)
    for name, addresses in cases:
        gc.collect()  # what the fits have left, which a web process would not have
        for title, address in addresses.items():
            clear_caches()
            for visits in (first, later):
                page, seconds = timed(partial(client.get, address))
                assert page.status_code == 200, address
                visits[title].append((round(1000 * seconds), name))
    for title in first:
        medians = [statistics.median(ms for ms, _ in each[title]) for each in (first, later)]
        yield title, medians[0], *max(first[title]), medians[1], max(later[title])[0]


def main():
    from django.test import Client

    everyday = everyday_files()
    large = {path.name.split(".")[0]: path for path in sorted(data("../large").glob("*.xz"))}
    header = ["Page", "First: median", "Slowest", "Where", "Later: median", "Slowest"]
    with installation() as site:
        import_module("fuzzyweb.wsgi")  # which prepares this process as it does a server's
        client = Client(headers=site.headers | {"Host": "localhost"})

        def learned(paths, methods, folds):
            for name, path in paths.items():
                yield name, after_an_experiment(site.user, path, methods, folds)

        small = {name: data(f"{name}/{name}.dat") for name in ("iris", "abalone")}
        list(measured(client, learned(small, ["compact", "linear"], 2)))  # loads the templates
        for title, cases in {
            "The everyday tables": learned(everyday, ["compact", "linear"], 5),
            "The large tables, with two folds": learned(large, ["compact"], 2),
            f"81 Gaussian rules on {GAUSSIAN_ROWS:,} rows": gaussian_pages(site.user),
        }.items():
            print_table(f"{title}: ms of processor time", header, measured(client, cases))
