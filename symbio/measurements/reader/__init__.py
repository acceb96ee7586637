"""From the cells of a table to series. A role needs clear evidence: what is in doubt is refused, or left to a sheet.

1. `exports` rewrites mwTab, Metabolon's and MassHunter's files and bare lists as plain tables. `petab` stands apart.
2. `frames` finds each table in a sheet, and the rows of its header.
3. `interpretation` makes a `layout`, in which all have a role: the columns that label the rows (`label_columns`), the
   rows of the header (`header_rows`), and the columns of values (`value_columns`, `sample_columns`). A `sheet`
   overrules any of them.
4. `assembly` follows the layout alone. It reads the `cells`, labels their `axes`, checks their `plausibility`,
   heeds `directions`, settles `repeats`, and cuts the series.

What words mean is in `headers`, `naming`, `samples`, `scales` and `times`.
"""
