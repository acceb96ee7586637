unit("mM").
species("A"). species("B"). species("C"). species("D").
reaction("R"). substrate("R","A",1). product("R","B",1).

pathway("toy").
