% What this knowledge base holds: origin(Atom, round(N), probability(P), support(...)), one fact a line.
% You may delete a line, or add one such as  assumed(conc("atp",2,0)).  Comments are written anew at each change.

measured(conc("B",0,0), round(1), probability("1"), support(data("toy.csv"))).  % below 0.39 mM at t=0 s
measured(conc("B",2,1), round(1), probability("1"), support(data("toy.csv"))).  % above 2.7 mM at t=10 s
measured(conc("C",1,0), round(1), probability("1"), support(data("toy.csv"))).  % 0.39 to 2.7 mM at t=0 s
measured(conc("C",1,1), round(1), probability("1"), support(data("toy.csv"))).  % 0.39 to 2.7 mM at t=10 s

abduced(conc("A",2,0), round(2), probability("1"), support(explains(conc("B",2,1)), reaction("R"), rule("rules/simple.lp",6))).  % above 2.7 mM at t=0 s
