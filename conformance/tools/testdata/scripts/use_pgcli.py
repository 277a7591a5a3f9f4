"""Has pgcli read the catalogs as it does when it starts, and asks it for completions. libpq finds the server."""

import threading
from queue import Queue

from pgcli.completion_refresher import CompletionRefresher
from pgcli.pgexecute import PGExecute
from pgspecial.main import PGSpecial
from prompt_toolkit.document import Document

executor, special, refreshed = PGExecute(), PGSpecial(), Queue()
CompletionRefresher().refresh(executor, special, refreshed.put, settings={})
# The refresher does not give out its thread.
for thread in threading.enumerate():
    if thread is not threading.current_thread():
        thread.join()
completer = refreshed.get_nowait()

for typed, want in {
    "SELECT * FROM cu": "customers",
    "SELECT * FROM cl": "clicks",
    "SELECT * FROM click_": "click_counts",
    "SELECT * FROM sh": "shop",
    "SELECT * FROM shop.": "orders",
    "SELECT * FROM customers WHERE na": "name",
    "SELECT * FROM clicks WHERE pa": "page",
    "SELECT doub": "doubled()",
    "SELECT 'glad'::mo": "mood",
    "SELECT * FROM customers c JOIN shop.orders o ON ": "o.customer_id = c.id",
    "\\c au": "aurora",
}.items():
    offered = [completion.text for completion in completer.get_completions(Document(typed), None)]
    assert want in offered, (typed, offered)

for command, want in {
    "\\dt": "customers",
    "\\d customers": "orders_customer_id_fkey",
    "\\d+ shop.orders": "nextval('shop.orders_id_seq'::regclass)",
    "\\d+ click_counts": "page",
    "\\di": "customers_pkey",
    "\\ds": "customers_id_seq",
    "\\dn": "shop",
    "\\df": "doubled",
    "\\dT": "mood",
}.items():
    for _, rows, _, status, _, succeeded, _ in executor.run(command, special):
        shown = f"{list(rows or [])} {status}"
        assert succeeded and want in shown, (command, shown)
