% Glycolysis and fermentation of Saccharomyces cerevisiae, with the glycerol and trehalose branches, after a pulse
% of glucose.
%
% Sources
%   [T] Teusink et al. 2000, Eur J Biochem 267:5313, as curated in BioModels BIOMD0000000064.
%   [Y] The model y3m1_gp.xml of github.com/DavidLaoM/y3m_xml.
%   [H] The measurements of van Heerden et al. 2014.
%   [A] Assumed here. README.md lists the assumptions.
% The source's reaction or parameter follows the mark.

pathway("yeast_glycolysis").
encoding("kinetic").
unit("mM").

% Six levels. [A] Each is half a decade wide.
level_edge("0.03"). level_edge("0.1"). level_edge("0.3"). level_edge("1"). level_edge("3").

% [H] before the pulse, and 27 s and 337 s after it. [A] One gram of dry weight holds 2 mL.
observed("g6p",4,0). observed("g6p",5,1). observed("g6p",4,2).  % 1.45, 7.65, 2.6 mM
observed("f6p",3,0). observed("f6p",4,1). observed("f6p",3,2).  % 0.395, 1.55, 0.483 mM
observed("fdp",2,0). observed("fdp",5,1). observed("fdp",5,2).  % 0.154, 5.75, 3.51 mM
observed("gap",0,0). observed("gap",1,1). observed("gap",1,2).  % 0.00625, 0.0585, 0.0367 mM
observed("pg3",4,0). observed("pg3",2,1). observed("pg3",3,2).  % 2.62, 0.273, 0.68 mM
observed("pep",4,0). observed("pep",1,1). observed("pep",2,2).  % 1.21, 0.0845, 0.176 mM
observed("g1p",2,0). observed("g1p",3,1). observed("g1p",2,2).  % 0.102, 0.311, 0.116 mM
observed("udpg",1,0). observed("udpg",1,1). observed("udpg",1,2).  % 0.083, 0.0815, 0.0655 mM
observed("t6p",1,0). observed("t6p",3,1). observed("t6p",5,2).  % 0.096, 0.625, 6.3 mM
observed("tre",5,0). observed("tre",5,1). observed("tre",5,2).  % 57.5, 56, 59 mM
observed("atp",4,0). observed("atp",4,1). observed("atp",4,2).  % 2.21, 1.45, 1.7 mM
observed("adp",3,0). observed("adp",3,1). observed("adp",3,2).  % 0.53, 0.38, 0.416 mM
observed("amp",1,0). observed("amp",0,1). observed("amp",0,2).  % 0.0347, 0.0265, 0.0272 mM

% [Y] f_GLCo: the pulse takes glucose from 0.18 to 110 mM.
observed("glc_ext",2,0). observed("glc_ext",5,1). observed("glc_ext",5,2).

% Metabolites, each with its concentration before the pulse, and its KEGG and ChEBI ids.
% [A] The medium and fructose 2,6-bisphosphate are held fixed, as in [T].
species("glc_ext"). name("glc_ext","Extracellular glucose"). compartment("glc_ext","extracellular"). fixed("glc_ext").
  initial("glc_ext","0.18").  % [Y] f_GLCo
  annotation("glc_ext","kegg:C00031"). annotation("glc_ext","chebi:4167").
species("glc"). name("glc","D-Glucose"). compartment("glc","cytosol").
  initial("glc","0.2").  % [Y] GLCi
  annotation("glc","kegg:C00031"). annotation("glc","chebi:4167").
species("g6p"). name("g6p","Glucose 6-phosphate"). compartment("g6p","cytosol").
  initial("g6p","1.45").  % [H]
  annotation("g6p","kegg:C00092"). annotation("g6p","kegg:C00668"). annotation("g6p","chebi:4170").
species("f6p"). name("f6p","Fructose 6-phosphate"). compartment("f6p","cytosol").
  initial("f6p","0.395").  % [H]
  annotation("f6p","kegg:C00085"). annotation("f6p","kegg:C05345"). annotation("f6p","chebi:15946").
species("fdp"). name("fdp","Fructose 1,6-bisphosphate"). compartment("fdp","cytosol").
  initial("fdp","0.154").  % [H]
  annotation("fdp","kegg:C00354"). annotation("fdp","kegg:C05378"). annotation("fdp","chebi:16905").
species("f26bp"). name("f26bp","Fructose 2,6-bisphosphate"). compartment("f26bp","cytosol"). fixed("f26bp").
  initial("f26bp","0.02").  % [T] F26BP
  annotation("f26bp","kegg:C00665"). annotation("f26bp","chebi:28602").
species("dhap"). name("dhap","Dihydroxyacetone phosphate"). compartment("dhap","cytosol").
  initial("dhap","0.1815").  % [Y] DHAP
  annotation("dhap","kegg:C00111"). annotation("dhap","chebi:16108").
species("gap"). name("gap","Glyceraldehyde 3-phosphate"). compartment("gap","cytosol").
  initial("gap","0.00625").  % [H]
  annotation("gap","kegg:C00118"). annotation("gap","kegg:C00661"). annotation("gap","chebi:17138").
species("bpg"). name("bpg","1,3-Bisphosphoglycerate"). compartment("bpg","cytosol").
  initial("bpg","0.00033").  % [T] BPG at the steady state
  annotation("bpg","kegg:C00236"). annotation("bpg","chebi:16001").
species("pg3"). name("pg3","3-Phosphoglycerate"). compartment("pg3","cytosol").
  initial("pg3","2.62").  % [H]
  annotation("pg3","kegg:C00197"). annotation("pg3","chebi:17794").
species("pg2"). name("pg2","2-Phosphoglycerate"). compartment("pg2","cytosol").
  initial("pg2","0.341").  % [Y] P2G
  annotation("pg2","kegg:C00631"). annotation("pg2","chebi:17835").
species("pep"). name("pep","Phosphoenolpyruvate"). compartment("pep","cytosol").
  initial("pep","1.21").  % [H]
  annotation("pep","kegg:C00074"). annotation("pep","chebi:18021").
species("pyr"). name("pyr","Pyruvate"). compartment("pyr","cytosol").
  initial("pyr","0.325").  % [Y] PYR
  annotation("pyr","kegg:C00022"). annotation("pyr","chebi:15361").
species("acald"). name("acald","Acetaldehyde"). compartment("acald","cytosol").
  initial("acald","0.04").  % [Y] ACE
  annotation("acald","kegg:C00084"). annotation("acald","chebi:15343").
species("etoh"). name("etoh","Ethanol"). compartment("etoh","cytosol").
  initial("etoh","10").  % [Y] ETOH
  annotation("etoh","kegg:C00469"). annotation("etoh","chebi:16236").
species("glyc3p"). name("glyc3p","Glycerol 3-phosphate"). compartment("glyc3p","cytosol").
  initial("glyc3p","0.03").  % [Y] GLYC3P
  annotation("glyc3p","kegg:C00093"). annotation("glyc3p","chebi:15978").
species("glycerol"). name("glycerol","Glycerol"). compartment("glycerol","cytosol").
  initial("glycerol","0.1").  % [Y] GLYCEROL
  annotation("glycerol","kegg:C00116"). annotation("glycerol","chebi:17754").
species("g1p"). name("g1p","Glucose 1-phosphate"). compartment("g1p","cytosol").
  initial("g1p","0.102").  % [H]
  annotation("g1p","kegg:C00103"). annotation("g1p","chebi:16077").
species("udpg"). name("udpg","UDP-glucose"). compartment("udpg","cytosol").
  initial("udpg","0.083").  % [H]
  annotation("udpg","kegg:C00029"). annotation("udpg","chebi:18066").
species("t6p"). name("t6p","Trehalose 6-phosphate"). compartment("t6p","cytosol").
  initial("t6p","0.096").  % [H]
  annotation("t6p","kegg:C00689"). annotation("t6p","chebi:18283").
species("tre"). name("tre","Trehalose"). compartment("tre","cytosol").
  initial("tre","57.5").  % [H]
  annotation("tre","kegg:C01083"). annotation("tre","chebi:16551").
species("atp"). name("atp","ATP"). compartment("atp","cytosol").
  initial("atp","2.21").  % [H]
  annotation("atp","kegg:C00002"). annotation("atp","chebi:15422").
species("adp"). name("adp","ADP"). compartment("adp","cytosol").
  initial("adp","0.53").  % [H]
  annotation("adp","kegg:C00008"). annotation("adp","chebi:16761").
species("amp"). name("amp","AMP"). compartment("amp","cytosol").
  initial("amp","0.0347").  % [H]
  annotation("amp","kegg:C00020"). annotation("amp","chebi:16027").
species("nad"). name("nad","NAD+"). compartment("nad","cytosol").
  initial("nad","1.5794").  % [Y] NAD
  annotation("nad","kegg:C00003"). annotation("nad","chebi:15846").
species("nadh"). name("nadh","NADH"). compartment("nadh","cytosol").
  initial("nadh","0.0106").  % [Y] NADH
  annotation("nadh","kegg:C00004"). annotation("nadh","chebi:16908").
species("pi"). name("pi","Phosphate"). compartment("pi","cytosol").
  initial("pi","10").  % [Y] PHOS
  annotation("pi","kegg:C00009"). annotation("pi","chebi:18367").

% Reactions. Every Km is from [T].

% [T] vGLT
reaction("HXT"). name("HXT","Hexose transport"). reversible("HXT").
  substrate("HXT","glc_ext",1).
  product("HXT","glc",1).
  km("HXT","glc_ext","1.1918").  % KmGLTGLCo
  km("HXT","glc","1.1918").  % KmGLTGLCi

% [T] vGLK, one-way as its Keq is 3800; the inhibitor is from [Y] vGLK
reaction("HXK"). name("HXK","Hexokinase").
  substrate("HXK","glc",1). substrate("HXK","atp",1).
  product("HXK","g6p",1). product("HXK","adp",1).
  inhibitor("HXK","t6p").
  km("HXK","glc","0.08").  % KmGLKGLCi
  km("HXK","atp","0.15").  % KmGLKATP

% [T] vPGI
reaction("PGI"). name("PGI","Glucose-6-phosphate isomerase"). reversible("PGI").
  substrate("PGI","g6p",1).
  product("PGI","f6p",1).
  km("PGI","g6p","1.4").  % KmPGIG6P_2
  km("PGI","f6p","0.3").  % KmPGIF6P_2

% [T] vPFK. The enzyme is allosteric, and its two constants are those of the active state.
reaction("PFK"). name("PFK","Phosphofructokinase").
  substrate("PFK","f6p",1). substrate("PFK","atp",1).
  product("PFK","fdp",1). product("PFK","adp",1).
  activator("PFK","amp"). activator("PFK","f26bp"). inhibitor("PFK","atp"). inhibitor("PFK","fdp").
  km("PFK","f6p","0.1").  % KmPFKF6P
  km("PFK","atp","0.71").  % KmPFKATP

% [T] vALD
reaction("FBA"). name("FBA","Aldolase"). reversible("FBA").
  substrate("FBA","fdp",1).
  product("FBA","dhap",1). product("FBA","gap",1).
  km("FBA","fdp","0.3").  % KmALDF16P
  km("FBA","dhap","2.4").  % KmALDDHAP
  km("FBA","gap","2.0").  % KmALDGAP

% [Y] vTPI. [T] holds it at equilibrium, and has no Km.
reaction("TPI"). name("TPI","Triosephosphate isomerase"). reversible("TPI").
  substrate("TPI","dhap",1).
  product("TPI","gap",1).

% [T] vGAPDH; phosphate is from [Y]
reaction("GAPDH"). name("GAPDH","Glyceraldehyde-3-phosphate dehydrogenase"). reversible("GAPDH").
  substrate("GAPDH","gap",1). substrate("GAPDH","nad",1). substrate("GAPDH","pi",1).
  product("GAPDH","bpg",1). product("GAPDH","nadh",1).
  km("GAPDH","gap","0.21").  % KmGAPDHGAP
  km("GAPDH","nad","0.09").  % KmGAPDHNAD
  km("GAPDH","bpg","0.0098").  % KmGAPDHBPG
  km("GAPDH","nadh","0.06").  % KmGAPDHNADH

% [T] vPGK
reaction("PGK"). name("PGK","Phosphoglycerate kinase"). reversible("PGK").
  substrate("PGK","bpg",1). substrate("PGK","adp",1).
  product("PGK","pg3",1). product("PGK","atp",1).
  km("PGK","bpg","0.003").  % KmPGKBPG
  km("PGK","adp","0.2").  % KmPGKADP
  km("PGK","pg3","0.53").  % KmPGKP3G
  km("PGK","atp","0.3").  % KmPGKATP

% [T] vPGM
reaction("GPM"). name("GPM","Phosphoglycerate mutase"). reversible("GPM").
  substrate("GPM","pg3",1).
  product("GPM","pg2",1).
  km("GPM","pg3","1.2").  % KmPGMP3G
  km("GPM","pg2","0.08").  % KmPGMP2G

% [T] vENO
reaction("ENO"). name("ENO","Enolase"). reversible("ENO").
  substrate("ENO","pg2",1).
  product("ENO","pep",1).
  km("ENO","pg2","0.04").  % KmENOP2G
  km("ENO","pep","0.5").  % KmENOPEP

% [T] vPYK, one-way as its Keq is 6500; the regulators are from [Y] vPYK
reaction("PYK"). name("PYK","Pyruvate kinase").
  substrate("PYK","pep",1). substrate("PYK","adp",1).
  product("PYK","pyr",1). product("PYK","atp",1).
  activator("PYK","fdp"). inhibitor("PYK","atp").
  km("PYK","pep","0.14").  % KmPYKPEP
  km("PYK","adp","0.53").  % KmPYKADP

% [T] vPDC; the inhibitor is from [Y] vPDC
reaction("PDC"). name("PDC","Pyruvate decarboxylase").
  substrate("PDC","pyr",1).
  product("PDC","acald",1).
  inhibitor("PDC","pi").
  km("PDC","pyr","4.33").  % KmPDCPYR

% [T] vADH
reaction("ADH"). name("ADH","Alcohol dehydrogenase"). reversible("ADH").
  substrate("ADH","acald",1). substrate("ADH","nadh",1).
  product("ADH","etoh",1). product("ADH","nad",1).
  km("ADH","acald","1.11").  % KmADHACE
  km("ADH","nadh","0.11").  % KmADHNADH
  km("ADH","etoh","17").  % KmADHETOH
  km("ADH","nad","0.17").  % KmADHNAD

% [Y] vETOHt
reaction("ETOH_export"). name("ETOH_export","Ethanol export").
  substrate("ETOH_export","etoh",1).

% [T] vG3PDH; the product and the inhibitors are from [Y] vG3PDH
reaction("GPD"). name("GPD","Glycerol-3-phosphate dehydrogenase"). reversible("GPD").
  substrate("GPD","dhap",1). substrate("GPD","nadh",1).
  product("GPD","glyc3p",1). product("GPD","nad",1).
  inhibitor("GPD","fdp"). inhibitor("GPD","atp"). inhibitor("GPD","adp").
  km("GPD","dhap","0.4").  % KmG3PDHDHAP
  km("GPD","nadh","0.023").  % KmG3PDHNADH
  km("GPD","nad","0.93").  % KmG3PDHNAD

% [Y] vHOR2
reaction("GPP"). name("GPP","Glycerol-3-phosphatase").
  substrate("GPP","glyc3p",1).
  product("GPP","glycerol",1). product("GPP","pi",1).
  inhibitor("GPP","pi").

% [Y] vGLYCt
reaction("GLYC_export"). name("GLYC_export","Glycerol export").
  substrate("GLYC_export","glycerol",1).

% [Y] vPGM1
reaction("PGM"). name("PGM","Phosphoglucomutase"). reversible("PGM").
  substrate("PGM","g6p",1).
  product("PGM","g1p",1).

% [A] Split from [Y] vTPS1, which lumps it with the regeneration of UTP and the hydrolysis of pyrophosphate.
reaction("UGP"). name("UGP","UDP-glucose pyrophosphorylase").
  substrate("UGP","g1p",1). substrate("UGP","atp",1).
  product("UGP","udpg",1). product("UGP","adp",1). product("UGP","pi",2).

% [T] vGLYCO, which starts from g6p
reaction("GSY"). name("GSY","Glycogen synthase").
  substrate("GSY","udpg",1).

% [Y] vTPS1
reaction("TPS1"). name("TPS1","Trehalose-6-phosphate synthase").
  substrate("TPS1","g6p",1). substrate("TPS1","udpg",1).
  product("TPS1","t6p",1).
  activator("TPS1","f6p"). inhibitor("TPS1","pi").

% [Y] vTPS2
reaction("TPS2"). name("TPS2","Trehalose-6-phosphate phosphatase").
  substrate("TPS2","t6p",1).
  product("TPS2","tre",1). product("TPS2","pi",1).

% [Y] vNTH1
reaction("NTH"). name("NTH","Neutral trehalase").
  substrate("NTH","tre",1).
  product("NTH","glc",2).

% [Y] vADK1
reaction("ADK"). name("ADK","Adenylate kinase"). reversible("ADK").
  substrate("ADK","adp",2).
  product("ADK","atp",1). product("ADK","amp",1).

% [T] vATP; phosphate is from [Y] vATPase
reaction("ATPASE"). name("ATPASE","All other use of ATP").
  substrate("ATPASE","atp",1).
  product("ATPASE","adp",1). product("ATPASE","pi",1).

% [Y] vmito
reaction("ATP_mito"). name("ATP_mito","Mitochondrial ATP synthesis").
  substrate("ATP_mito","adp",1). substrate("ATP_mito","pi",1).
  product("ATP_mito","atp",1).

% [Y] vmitoNADH
reaction("NADH_mito"). name("NADH_mito","Mitochondrial oxidation of NADH").
  substrate("NADH_mito","nadh",1).
  product("NADH_mito","nad",1).

% [Y] vVacPi
reaction("PI_vacuole"). name("PI_vacuole","Exchange of phosphate with the vacuole"). reversible("PI_vacuole").
  product("PI_vacuole","pi",1).

% [A] Lumped from [Y] vAmd1, vAde1312, vIsn1, vPnp1 and vHpt1.
reaction("AMP_salvage"). name("AMP_salvage","Exchange of AMP with the inosine pool"). reversible("AMP_salvage").
  substrate("AMP_salvage","amp",1).
