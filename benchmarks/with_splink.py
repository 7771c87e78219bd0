"""Link bank.csv and books.csv with Splink 5, untrained by any label. It runs in a Python of its own."""

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

db = duckdb.connect()
for side in ("bank", "books"):
    db.execute(
        f"""create table {side} as select id as unique_id, day, amount_minor,
        nullif(ltrim(regexp_extract(replace(narrative, '-', ''), '(?:^|[^T0-9])([0-9]{{7,}})', 1), '0'), '')
            as reference,
        nullif(regexp_extract(upper(narrative), '[A-Z]{{8,}}'), '') as payee from '{side}.csv'"""
    )
settings = SettingsCreator(
    link_type="link_only",
    blocking_rules_to_generate_predictions=[block_on("amount_minor"), block_on("reference")],
    comparisons=[
        compare.ExactMatch("amount_minor").configure(term_frequency_adjustments=True),
        compare.ExactMatch("reference"),
        compare.ExactMatch("payee").configure(term_frequency_adjustments=True),
        compare.AbsoluteDateDifferenceAtThresholds(
            "day", input_is_string=False, metrics=["day"] * 2, thresholds=[2, 5]
        ),
    ],
)
engine = DuckDBAPI(db)
linker = Linker([engine.register(side) for side in ("bank", "books")], settings)
linker.training.estimate_probability_two_random_records_match([block_on("reference", "amount_minor")], recall=0.6)
linker.training.estimate_u_using_random_sampling(1e7, seed=1)
for column in ("reference", "amount_minor"):
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(column))
links = linker.inference.predict(threshold_match_probability=0.9).physical_name
taken: set[str] = set()
with open("splink.csv", "w") as file:  # noqa: PTH123
    for pair in db.sql(f"select unique_id_l, unique_id_r from {links} order by match_weight desc, 1, 2").fetchall():
        if taken.isdisjoint(pair):
            taken.update(pair)
            print(*pair, sep=",", file=file)
