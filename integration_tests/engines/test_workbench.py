"""The workbench reads and records on a server as it does on DuckDB."""

import io
import zipfile

from crossfoot import Books
from office import Workbench, declare_office
from sites import Site


def test_a_month_is_worked_and_signed(tmp_path, server, monkeypatch):
    site = Site(tmp_path, *server)
    declare_office(site)
    site.publish().ok()
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    workbench = Workbench(Books(site.root, target=site.engine, vars=site.variables, keep_open=True))
    cleo, lena = workbench.visit("Cleo"), workbench.visit("Lena")

    choice = cleo.values("/exceptions", "choice")[0]
    path, support = f"/exceptions/{choice.split()[0]}", bytes(range(256)) * 3000
    assert cleo.send(path, form="comment", text="The count", file=(io.BytesIO(support), "count.bin")).status_code == 303
    assert cleo.send(path, action="accept", choice=choice, reason="Counted twice").status_code == 303
    text = lena.read(path)
    assert all(each in text for each in ("First delivered", "£1,300.00", "Counted twice", "count.bin"))
    assert "Kestrel" in lena.read("/matches/cash/matched?q=500.00")

    period = "/periods/sales/2026-09"
    seen = {name: cleo.values(period, name)[0] for name in ("run", "seen")}
    assert cleo.send(period, form="prepare", **seen).status_code == 303
    assert lena.send(period, form="sign", **seen).status_code == 303
    (signed,) = site.ask("signoffs")
    archive = zipfile.ZipFile(io.BytesIO(lena.client.get(f"/signoffs/{signed['signoff']}/evidence.zip").data))
    assert [archive.read(name) for name in archive.namelist() if name.endswith("count.bin")] == [support]
    assert (site.ask("verify")["stored"]["ok"], site.private_schemas()) == (True, set())
