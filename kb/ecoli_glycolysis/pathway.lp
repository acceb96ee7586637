% Glycolysis and the pentose phosphate pathway of Escherichia coli, after a pulse of glucose.
%
% Sources
%   [S] Synnaeve et al. 2011, doi:10.5220/0003166300470054: Figure 4, Table 1 and section 3.
%   [C] Chassagnole et al. 2002, as curated in BioModels BIOMD0000000051. Its reaction or parameter follows the mark.
%   [A] Assumed here. README.md gives the rule behind each assumption.

pathway("ecoli_glycolysis").
encoding("michaelis_menten").
unit("mM").

% Three levels. [A] Each edge is the geometric mean of the nearest concentrations that Table 1 of [S] puts on
% either side of it: 0.653 and 0.808; 1.47 and 2.67.
level_edge("0.726").
level_edge("1.98").

% The steady state after the pulse: metabolites 2 to 7 of Table 1 of [S]. The levels at step 0 are abduced.
observed("g6p",2,1).
observed("f6p",0,1).
observed("fdp",0,1).
observed("gap",0,1).
observed("pep",2,1).
observed("pyr",2,1).

% Metabolites, each with its steady-state concentration before the pulse, and its KEGG and ChEBI ids.
species("glucose"). name("glucose","D-Glucose"). initial("glucose","0.055").  % [S] Table 1
  annotation("glucose","kegg:C00031"). annotation("glucose","chebi:4167").
species("g6p"). name("g6p","Glucose 6-phosphate"). initial("g6p","3.48").  % [S] Table 1
  annotation("g6p","kegg:C00092"). annotation("g6p","kegg:C00668"). annotation("g6p","chebi:4170").
species("f6p"). name("f6p","Fructose 6-phosphate"). initial("f6p","0.6").  % [S] Table 1
  annotation("f6p","kegg:C00085"). annotation("f6p","kegg:C05345"). annotation("f6p","chebi:15946").
species("fdp"). name("fdp","Fructose 1,6-bisphosphate"). initial("fdp","0.272").  % [S] Table 1
  annotation("fdp","kegg:C00354"). annotation("fdp","kegg:C05378"). annotation("fdp","chebi:16905").
species("dhap"). name("dhap","Dihydroxyacetone phosphate"). initial("dhap","0.167").  % [C] cdhap
  annotation("dhap","kegg:C00111"). annotation("dhap","chebi:16108").
species("gap"). name("gap","Glyceraldehyde 3-phosphate"). initial("gap","0.218").  % [S] Table 1
  annotation("gap","kegg:C00118"). annotation("gap","kegg:C00661"). annotation("gap","chebi:17138").
species("pg3"). name("pg3","3-Phosphoglycerate"). initial("pg3","2.13").  % [C] cpg3
  annotation("pg3","kegg:C00197"). annotation("pg3","chebi:17794").
species("pep"). name("pep","Phosphoenolpyruvate"). initial("pep","2.67").  % [S] Table 1
  annotation("pep","kegg:C00074"). annotation("pep","chebi:18021").
species("pyr"). name("pyr","Pyruvate"). initial("pyr","2.67").  % [S] Table 1
  annotation("pyr","kegg:C00022"). annotation("pyr","chebi:15361").
species("accoa"). name("accoa","Acetyl-CoA").  % in Figure 4 of [S]; neither source gives a concentration
  annotation("accoa","kegg:C00024"). annotation("accoa","chebi:15351").
species("6pg"). name("6pg","6-Phosphogluconate"). initial("6pg","0.808").  % [S] Table 1
  annotation("6pg","kegg:C00345"). annotation("6pg","chebi:16863").
species("ribu5p"). name("ribu5p","Ribulose 5-phosphate"). initial("ribu5p","0.111").  % [C] cribu5p
  annotation("ribu5p","kegg:C00199"). annotation("ribu5p","chebi:17363").
species("rib5p"). name("rib5p","Ribose 5-phosphate"). initial("rib5p","0.398").  % [C] crib5p
  annotation("rib5p","kegg:C00117"). annotation("rib5p","chebi:17797").
species("xyl5p"). name("xyl5p","Xylulose 5-phosphate"). initial("xyl5p","0.138").  % [C] cxyl5p
  annotation("xyl5p","kegg:C00231"). annotation("xyl5p","chebi:16332").
species("sed7p"). name("sed7p","Sedoheptulose 7-phosphate"). initial("sed7p","0.276").  % [C] csed7p
  annotation("sed7p","kegg:C05382"). annotation("sed7p","kegg:C00281"). annotation("sed7p","chebi:15721").
species("e4p"). name("e4p","Erythrose 4-phosphate"). initial("e4p","0.098").  % [C] ce4p
  annotation("e4p","kegg:C00279"). annotation("e4p","chebi:48153").
species("g1p"). name("g1p","Glucose 1-phosphate"). initial("g1p","0.653").  % [S] Table 1
  annotation("g1p","kegg:C00103"). annotation("g1p","chebi:16077").
species("atp"). name("atp","ATP"). initial("atp","4.27").  % [S] Table 1
  annotation("atp","kegg:C00002"). annotation("atp","chebi:15422").
species("adp"). name("adp","ADP"). initial("adp","0.595").  % [S] Table 1
  annotation("adp","kegg:C00008"). annotation("adp","chebi:16761").
species("amp"). name("amp","AMP"). initial("amp","0.955").  % [S] Table 1
  annotation("amp","kegg:C00020"). annotation("amp","chebi:16027").
species("nad"). name("nad","NAD+"). initial("nad","1.47").  % [S] Table 1
  annotation("nad","kegg:C00003"). annotation("nad","chebi:15846").
species("nadh"). name("nadh","NADH"). initial("nadh","0.1").  % [S] Table 1
  annotation("nadh","kegg:C00004"). annotation("nadh","chebi:16908").
species("nadp"). name("nadp","NADP+"). initial("nadp","0.195").  % [S] Table 1
  annotation("nadp","kegg:C00006"). annotation("nadp","chebi:18009").
species("nadph"). name("nadph","NADPH"). initial("nadph","0.062").  % [S] Table 1
  annotation("nadph","kegg:C00005"). annotation("nadph","chebi:16474").

% Reactions, with the directions and regulators of the rate laws of [C]. The cofactors are those that these laws
% name, each with its partner. A km_level is its km put on the levels above.

% [C] vPTS
reaction("PTS"). name("PTS","Phosphotransferase system").
  substrate("PTS","glucose",1). substrate("PTS","pep",1).
  product("PTS","g6p",1). product("PTS","pyr",1).
  inhibitor("PTS","g6p").
  km("PTS","glucose","12.51"). km_level("PTS","glucose",2).  % [C] (KPTSa1 + KPTSa2 r) / (KPTSa3 + r) at r = pep/pyr = 1

% [C] vPGI
reaction("PGI"). name("PGI","Glucose-6-phosphate isomerase"). reversible("PGI").
  substrate("PGI","g6p",1).
  product("PGI","f6p",1).
  inhibitor("PGI","6pg").
  km("PGI","g6p","2.9"). km_level("PGI","g6p",2).  % [C] KPGIg6p
  km("PGI","f6p","0.266"). km_level("PGI","f6p",0).  % [C] KPGIf6p

% [C] vPFK
reaction("PFK"). name("PFK","Phosphofructokinase").
  substrate("PFK","f6p",1). substrate("PFK","atp",1).
  product("PFK","fdp",1). product("PFK","adp",1).
  inhibitor("PFK","pep"). inhibitor("PFK","adp"). inhibitor("PFK","amp").
  km("PFK","f6p","0.325"). km_level("PFK","f6p",0).  % [C] KPFKf6ps
  km("PFK","atp","0.123"). km_level("PFK","atp",0).  % [C] KPFKatps

% [C] vALDO
reaction("ALDO"). name("ALDO","Aldolase"). reversible("ALDO").
  substrate("ALDO","fdp",1).
  product("ALDO","dhap",1). product("ALDO","gap",1).
  km("ALDO","fdp","1.75"). km_level("ALDO","fdp",1).  % [C] kALDOfdp
  km("ALDO","dhap","0.088"). km_level("ALDO","dhap",0).  % [C] kALDOdhap
  km("ALDO","gap","0.088"). km_level("ALDO","gap",0).  % [C] kALDOgap

% [C] vTIS
reaction("TIS"). name("TIS","Triosephosphate isomerase"). reversible("TIS").
  substrate("TIS","dhap",1).
  product("TIS","gap",1).
  km("TIS","dhap","2.8"). km_level("TIS","dhap",2).  % [C] kTISdhap
  km("TIS","gap","0.3"). km_level("TIS","gap",0).  % [C] kTISgap

% [C] vGAPDH and vPGK; [A] lumped, as Figure 4 has no 1,3-bisphosphoglycerate
reaction("GAPDH_PGK"). name("GAPDH_PGK","Glyceraldehyde-3-phosphate dehydrogenase and phosphoglycerate kinase"). reversible("GAPDH_PGK").
  substrate("GAPDH_PGK","gap",1). substrate("GAPDH_PGK","nad",1). substrate("GAPDH_PGK","adp",1).
  product("GAPDH_PGK","pg3",1). product("GAPDH_PGK","nadh",1). product("GAPDH_PGK","atp",1).
  km("GAPDH_PGK","gap","0.683"). km_level("GAPDH_PGK","gap",0).  % [C] KGAPDHgap
  km("GAPDH_PGK","nad","0.252"). km_level("GAPDH_PGK","nad",0).  % [C] KGAPDHnad
  km("GAPDH_PGK","adp","0.185"). km_level("GAPDH_PGK","adp",0).  % [C] KPGKadp
  % [A] pg3 has no Km: see README.md
  km("GAPDH_PGK","nadh","1.09"). km_level("GAPDH_PGK","nadh",1).  % [C] KGAPDHnadh
  km("GAPDH_PGK","atp","0.653"). km_level("GAPDH_PGK","atp",0).  % [C] KPGKatp

% [C] vrpGluMu and vENO; [A] lumped, as Figure 4 has no 2-phosphoglycerate
reaction("GPM_ENO"). name("GPM_ENO","Phosphoglycerate mutase and enolase"). reversible("GPM_ENO").
  substrate("GPM_ENO","pg3",1).
  product("GPM_ENO","pep",1).
  km("GPM_ENO","pg3","0.2"). km_level("GPM_ENO","pg3",0).  % [C] KPGluMupg3
  km("GPM_ENO","pep","0.135"). km_level("GPM_ENO","pep",0).  % [C] KENOpep

% [C] vPK
reaction("PK"). name("PK","Pyruvate kinase").
  substrate("PK","pep",1). substrate("PK","adp",1).
  product("PK","pyr",1). product("PK","atp",1).
  activator("PK","fdp"). activator("PK","amp"). inhibitor("PK","atp").
  km("PK","pep","0.31"). km_level("PK","pep",0).  % [C] KPKpep
  km("PK","adp","0.26"). km_level("PK","adp",0).  % [C] KPKadp

% [C] vPDH; the product is from Figure 4 of [S]
reaction("PDH"). name("PDH","Pyruvate dehydrogenase").
  substrate("PDH","pyr",1).
  product("PDH","accoa",1).
  km("PDH","pyr","6.8"). km_level("PDH","pyr",2).  % [C] KPDHpyr^(1/nPDH) = 1159^(1/3.68)

% [C] vPGM; [A] added, as Table 1 has g1p
reaction("PGM"). name("PGM","Phosphoglucomutase"). reversible("PGM").
  substrate("PGM","g6p",1).
  product("PGM","g1p",1).
  km("PGM","g6p","1.038"). km_level("PGM","g6p",1).  % [C] KPGMg6p
  km("PGM","g1p","0.0136"). km_level("PGM","g1p",0).  % [C] KPGMg1p

% [C] vG6PDH
reaction("G6PDH"). name("G6PDH","Glucose-6-phosphate dehydrogenase").
  substrate("G6PDH","g6p",1). substrate("G6PDH","nadp",1).
  product("G6PDH","6pg",1). product("G6PDH","nadph",1).
  inhibitor("G6PDH","nadph").
  km("G6PDH","g6p","14.4"). km_level("G6PDH","g6p",2).  % [C] KG6PDHg6p
  km("G6PDH","nadp","0.0246"). km_level("G6PDH","nadp",0).  % [C] KG6PDHnadp

% [C] vPGDH
reaction("PGDH"). name("PGDH","6-Phosphogluconate dehydrogenase").
  substrate("PGDH","6pg",1). substrate("PGDH","nadp",1).
  product("PGDH","ribu5p",1). product("PGDH","nadph",1).
  inhibitor("PGDH","nadph"). inhibitor("PGDH","atp").
  km("PGDH","6pg","37.5"). km_level("PGDH","6pg",2).  % [C] KPGDHpg
  km("PGDH","nadp","0.0506"). km_level("PGDH","nadp",0).  % [C] KPGDHnadp

% [C] vR5PI. Mass action, so it has no Km.
reaction("R5PI"). name("R5PI","Ribose-phosphate isomerase"). reversible("R5PI").
  substrate("R5PI","ribu5p",1).
  product("R5PI","rib5p",1).

% [C] vRu5P. Mass action, so it has no Km.
reaction("RU5P"). name("RU5P","Ribulose-phosphate epimerase"). reversible("RU5P").
  substrate("RU5P","ribu5p",1).
  product("RU5P","xyl5p",1).

% [C] vTKA. Mass action, so it has no Km.
reaction("TKA"). name("TKA","Transketolase a"). reversible("TKA").
  substrate("TKA","rib5p",1). substrate("TKA","xyl5p",1).
  product("TKA","gap",1). product("TKA","sed7p",1).

% [C] vTA. Mass action, so it has no Km.
reaction("TA"). name("TA","Transaldolase"). reversible("TA").
  substrate("TA","gap",1). substrate("TA","sed7p",1).
  product("TA","f6p",1). product("TA","e4p",1).

% [C] vTKB. Mass action, so it has no Km.
reaction("TKB"). name("TKB","Transketolase b"). reversible("TKB").
  substrate("TKB","e4p",1). substrate("TKB","xyl5p",1).
  product("TKB","gap",1). product("TKB","f6p",1).
