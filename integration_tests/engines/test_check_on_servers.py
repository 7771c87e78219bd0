def test_check_says_how_the_published_figures_would_move(server_shop):
    shop = server_shop.opened()
    shop.sell()
    shop.set(crossfoot_read_from="a/home/that/this/host/lacks")
    checked = shop.ask("check")
    moves = {
        (table["model"], figure["measure"]): (figure["before"], figure["after"])
        for table in checked["tables"]
        for figure in table["figures"]
    }
    assert moves == {
        ("sales", "row_count"): (1, 2),
        ("sales", "amount_minor"): (100, 300),
        ("takings", "row_count"): (1, 1),
        ("takings", "amount_minor"): (100, 300),
    }
    assert (checked["outcome"], shop.totals(), shop.outcomes()) == ("passed", [(100, 100)], ["published"])
    assert not (shop.root / "a").exists()
