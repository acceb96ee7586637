needs_scale(absolute).
conc(S,L,0) :- observed(S,L,0).
abducible(conc(S,L,0), S, L) :- species(S), level(L), not observed(S,_,0).

% A high substrate makes its product high.
conc(P,2,1) :- substrate(R,S,_), product(R,P,_), conc(S,2,0).

% What no reaction makes stays as it is.
conc(S,L,1) :- conc(S,L,0), not product(_,S,_).
evidence(conc(S,L,1)) :- observed(S,L,1).
