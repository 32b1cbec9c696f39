"""Times the dashboard and every page in the admin's sidebar over HTTP, against a real `memplatform up`.

python -m benchmarks.admin_pages --users 10000 --records 300000
"""

import argparse
import html
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import httpx
import numpy as np

from benchmarks.harness import (
    DATA_NOTE,
    Timings,
    add_size_options,
    machine_note,
    open_data,
    running_stack,
    sizes_from,
)
from tests.product import Product

BUDGET_MS = 500
# Besides the sidebar's own: a deep page, and searches and filters that match much, little and nothing.
MEMORY_QUERIES = ("p=20", "q=like", "q=喜欢", "q=xylophone", "q=person-1", "source__exact=tool")


def add_activity(data_dir: Path) -> None:
    open_data(data_dir)
    from benchmarks.activity import fill_activity

    fill_activity()


def sign_in(client: httpx.Client, product: Product) -> None:
    client.get("/admin/login/")
    form = {"username": "admin", "password": product.password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    if not client.post("/admin/login/", data=form).is_redirect:
        raise RuntimeError("The product refused the password that it printed.")


def pages(client: httpx.Client) -> Iterator[str]:
    dashboard = client.get("/admin/").text
    periods = re.findall(r'href="(\?period=[^"]*)"', dashboard)
    sidebar = dashboard.partition('id="nav-sidebar-apps"')[2].partition("<nav")[0]
    links = [html.unescape(link) for link in re.findall(r'href="(/admin/[^"]*)"', sidebar)]
    memories = next(link for link in links if link.endswith("/memoryrecord/"))
    yield from dict.fromkeys(links)
    yield from (f"/admin/{period}" for period in periods)
    yield from (f"{memories}?{query}" for query in MEMORY_QUERIES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_size_options(parser)
    parser.add_argument("--loads", type=int, default=10, help="timed loads of each page, after one that is not")
    options = parser.parse_args()
    sizes, slow = sizes_from(options), []
    print(f"{sizes.records:,} memories across {sizes.users:,} users.\n{DATA_NOTE}")
    print("Each memory has a job, a trace and an audit event, and one in twenty a review item.", flush=True)
    with running_stack(sizes) as stack, httpx.Client(base_url=stack.product.url, trust_env=False, timeout=90) as client:
        if not (done := stack.product.data_dir.with_name("activity-added")).exists():
            with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
                pool.submit(add_activity, stack.product.data_dir).result()
            done.touch()
        sign_in(client, stack.product)
        print(f"{machine_note()}\n\n{'':<56}{Timings.HEADING}")
        for url in pages(client):
            client.get(url).raise_for_status()
            timings = stack.measure(lambda url: client.get(url).raise_for_status(), [(url,)] * options.loads)
            print(f"{url:<56}{timings}", flush=True)
            if np.median(timings.wall) > BUDGET_MS:
                slow.append(url)
    if slow:
        sys.exit(f"Over {BUDGET_MS} ms: {', '.join(slow)}")


if __name__ == "__main__":
    main()
