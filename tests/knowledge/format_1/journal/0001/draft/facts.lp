% What this knowledge base holds: origin(Atom, round(N), probability(P), support(...)), one fact a line.
% You may delete a line, or add one such as  assumed(conc("atp",2,0)).  Comments are written anew at each change.
