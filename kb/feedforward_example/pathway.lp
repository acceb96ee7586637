% A small glycolysis with three ways in. It lacks one regulator that the data beside it were simulated with.

pathway("feedforward_example").
unit("mM").

species("glucose"). name("glucose","Glucose"). fixed("glucose").
species("fructose"). name("fructose","Fructose"). fixed("fructose").
species("glycerol"). name("glycerol","Glycerol"). fixed("glycerol").
species("g6p"). name("g6p","G6P").
species("f6p"). name("f6p","F6P").
species("fbp"). name("fbp","FBP").
species("pg3"). name("pg3","3PG").
species("pep"). name("pep","PEP").
species("pyr"). name("pyr","Pyruvate").

reaction("GLC"). name("GLC","glucose uptake"). substrate("GLC","glucose",1). product("GLC","g6p",1).
reaction("FRU"). name("FRU","fructose uptake"). substrate("FRU","fructose",1). product("FRU","fbp",1).
reaction("GLY"). name("GLY","glycerol uptake"). substrate("GLY","glycerol",1). product("GLY","pg3",1).
reaction("PGI"). name("PGI","isomerase"). substrate("PGI","g6p",1). product("PGI","f6p",1). reversible("PGI").
reaction("PFK"). name("PFK","phosphofructokinase"). substrate("PFK","f6p",1). product("PFK","fbp",1).
reaction("FBA"). name("FBA","aldolase"). substrate("FBA","fbp",1). product("FBA","pg3",2).
reaction("ENO"). name("ENO","enolase"). substrate("ENO","pg3",1). product("ENO","pep",1). reversible("ENO").
reaction("PK"). name("PK","pyruvate kinase"). substrate("PK","pep",1). product("PK","pyr",1).
reaction("PDH"). name("PDH","pyruvate dehydrogenase"). substrate("PDH","pyr",1).
