"""A made-up office with three domains and a person for each duty, and a way to visit its workbench with no browser."""

import html
import re
from functools import cached_property

from crossfoot import Books
from harness import column, dataset, money
from match_cases import declare, write_sides

MARKUP = "<img src=x onerror=alert(1)>{{ 7 * 7 }}"
ROLES = """domain,role,person,may_sign,may_prepare,signs_in_as
sales,clerk,Cleo,false,true,
sales,lead,Lena,true,false,lena@example.test
sales,clerk,Liam,true,true,
treasury,accountant,Asha,false,true,
treasury,lead,Lena,true,false,
payroll,payroll_clerk,Pia,true,false,
*,auditor,Ida,false,false,
*,pipeline_operator,Otto,false,false,
"""
# Text that only those with a role in sales or treasury may come across.
SECRETS = ("TILL", "till", "Kestrel", "ALDER", "Cleo", "Lena", "Asha", "Liam", "sales", "treasury", "receipt.pdf")
HEADER = "id,shop,day,amount,customer\n"
BANK = [
    ("B1", "main", "2026-09-03", 50000, "GBP", "NEFT/INV20260042/KESTREL"),
    ("B2", "main", "2026-09-10", 98500, "GBP", "ALDER 556677"),
    ("B3", "main", "2026-09-28", -30000, "GBP", f"PAYROLL {MARKUP}"),
    ("B4", "main", "2026-09-22", -4500, "GBP", "PARKING"),
]
BOOKS = [
    ("C1", "main", "2026-09-01", 50000, "GBP", "Kestrel invoice 2026-0042"),
    ("C2", "main", "2026-09-09", 100000, "GBP", "Alder 556677"),
    ("C3", "main", "2026-09-17", -10000, "GBP", "Wages, Ann"),
    ("C4", "main", "2026-09-17", -19950, "GBP", "Wages, Bo"),
    ("C5", "main", "2026-09-30", -4500, "GBP", "Parking"),
]


def sales(amounts):
    days = {"1": "2026-08-31", "2": "2026-09-14", "3": "2026-09-14", "4": "2026-09-15"}
    return HEADER + "".join(
        f"TILL-000{n},{MARKUP if n == '3' else 'north'},{days[n]},{amount},Madeup Customer\n"
        for n, amount in amounts.items()
    )


def declare_office(box, till="till"):
    columns = ["id", "shop", column("day", "date"), money(currency="GBP"), column("customer", personal=True)]
    for feed, name in ((till, "till_sales"), ("book", "book_sales")):
        box.feed(feed, dataset("sales", columns), domain="sales", timezone="Europe/London")
        position = {"position": {"domain": "sales", "date": "day", "sums": ["amount_minor"]}} if feed == "book" else {}
        box.current(feed, "sales", name, **position)
    arguments = {
        "compare_to": "ref('till_sales')",
        "key": ["id"],
        "columns": ["amount_minor", "shop"],
        "event_time": "day",
    }
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk", "domain": "sales"}}}
    rule = {"crossfoot.records_match": {"name": "book_matches_till", "arguments": arguments, "config": soft}}
    box.write("models/rules.yml", {"models": [{"name": "book_sales", "data_tests": [rule]}]})
    position = {"domain": "payroll", "date": "day", "sums": ["hours"], "quantities": ["hours"]}
    box.model("hours", "select date '2026-09-14' as day, 8 as hours", publish=True, position=position)
    write_sides(box, BANK, BOOKS)
    declare(box, carry_days=365, opening={"day": "2026-08-31", "source_minor": 0, "target_minor": 0}, by=[])
    box.write("seeds/crossfoot_roles.csv", ROLES)
    box.deliver(till, "d1", {"sales": sales({"1": "10.00", "2": "25.00", "3": "1300.00", "4": "40.00"})})
    box.deliver("book", "d1", {"sales": sales({"1": "10.00", "2": "20.00", "3": "1000.00"})})


def play_office(box):
    """August's sales are signed and then restated, three exceptions are open, and the last run is blocked."""
    declare_office(box)
    run = box.publish().ok().json["run_id"]
    box.ask("prepare", "sales", "2026-08", "--by", "Cleo", "--run", run)
    box.ask("signoff", "sales", "2026-08", "--by", "Lena", "--run", run)
    box.deliver("till", "d2", {"sales": sales({"1": "12.00", "2": "27.00"})})
    box.deliver("book", "d2", {"sales": sales({"1": "12.00"})})
    box.publish().ok()
    box.deliver("till", "d3", {"sales": sales({"4": "forty"})})
    box.blocked(1)


class Workbench:
    def __init__(self, books, url="http://localhost"):
        from crossfoot.workbench.app import create_app
        from crossfoot.workbench.site import Site

        self.books, self.site = books, Site(books, url)
        self.app = create_app(self.site)
        self.app.testing = True

    @classmethod
    def of(cls, box, **options):
        return cls(Books(box.root, keep_open=True), **options)

    def link_for(self, person, **options):
        return "/invitation/" + self.books.invite(person, **options).url.rpartition("/")[2]

    def visit(self, person=None):
        client = self.app.test_client()
        if person:
            assert client.post(self.link_for(person)).status_code == 303
        return Visit(client)


class Visit:
    def __init__(self, client):
        self.client = client

    def read(self, path):
        response = self.client.get(path, follow_redirects=True)
        assert response.status_code == 200, response.text
        return text_of(response)

    def values(self, path, name):
        """Of the fields of that name, as the page has them now."""
        found = re.findall(rf'name="{name}" value="([^"]*)"', self.client.get(path).text)
        return [html.unescape(value) for value in found]

    @cached_property
    def token(self):
        return self.values("/account", "token")[0]

    def send(self, path, **fields):
        return self.client.post(path, data={"token": self.token, **fields})


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?span[^>]*>", "", response.text))).split())
