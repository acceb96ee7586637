% The three Michaelis-Menten rules of Synnaeve et al. (2011), for any number of levels.
%
% Reads: species/1, fixed/1, reaction/1, substrate/3, product/3, reversible/1, km_level/3,
%        currency/1, observed/3, discretized/0, level/1, step/1.
%
% Each pair of consecutive steps is a problem of its own. conc(S,L,T) is the level at which S starts step T,
% measured or abduced, and reaches(S,L,T+1) is where the rules take it from there.
% The comments that start with "say" are the sentences of `symbio explain`.

% The rules compare concentrations with Km values, so all species must be on one scale.
needs_scale(absolute).

last(T) :- step(T), not step(T+1).
measured(S,T) :- observed(S,_,T).

% What was measured is known. Any other starting level may be assumed.
conc(S,L,T) :- observed(S,L,T), not last(T).
abducible(conc(S,L,T), start(S,T), L) :- species(S), level(L), step(T), not last(T), not measured(S,T).

% All assumed levels share one distribution, which is learned. Each level counts as seen twice beforehand.
kind(start(S,T), starting_level) :- abducible(_, start(S,T), _).
prior(starting_level, L, 2) :- level(L).

% A reaction converts S into P, and a reversible one also P into S. The Km is that of the species consumed.
converts(R,S,P,K) :- substrate(R,S,_), product(R,P,_), km_level(R,S,K), S != P.
converts(R,P,S,K) :- substrate(R,S,_), product(R,P,_), km_level(R,P,K), S != P, reversible(R).

% Currency is turned into currency: in a kinase, ATP becomes ADP and not the sugar phosphate.
pairs_off(R,S) :- converts(R,S,P,_), currency(S), currency(P).
feeds(R,S,P,K) :- converts(R,S,P,K), not fixed(P), not pairs_off(R,S).
feeds(R,S,P,K) :- converts(R,S,P,K), not fixed(P), currency(P).

% Far below Km the reaction is too slow to change its product.
% say: With {S} far below its Km, {R} is too slow to change {P}.
keeps(R,S,LS,P) :- feeds(R,S,P,K), level(LS), LS <= K-2.

% At Km it runs at half speed, which is too little to change a level.
% say: With {S} at its Km, {R} runs at half speed, which is too little to change the level of {P}.
keeps(R,S,K,P) :- feeds(R,S,P,K).

% Far above Km it runs at full speed, and takes its product to the top level.
% say: With {S} far above its Km, {R} runs at full speed.
fills(R,S,LS,P) :- feeds(R,S,P,K), level(LS), LS >= K+2.

% say: {S:level T}, so {P} stays where it was. {P:level T}.
reaches(P,L,T+1) :- keeps(R,S,LS,P), conc(S,LS,T), conc(P,L,T), applies(P,T).
% say: {S:level T}, so {R} takes {P} to the top level.
reaches(P,Top,T+1) :- fills(R,S,LS,P), conc(S,LS,T), conc(P,_,T), applies(P,T), top(Top).
top(L) :- level(L), not level(L+1).

% Real time courses can make two rules disagree before anything is assumed. That species and step is then set aside.
torn(P,T) :- discretized, keeps(_,S1,L1,P), observed(S1,L1,T), fills(_,S2,L2,P), observed(S2,L2,T),
    observed(P,L,T), not top(L).
applies(P,T) :- species(P), step(T), not last(T), not torn(P,T).

% A species has one level at a time.
:- conc(S,L1,T), conc(S,L2,T), L1 < L2.
:- reaches(S,L1,T), reaches(S,L2,T), L1 < L2, not last(T).

% Every measurement after the first step must be reached.
conc(S,L,T) :- reaches(S,L,T), last(T).
evidence(conc(S,L,T)) :- observed(S,L,T), last(T), step(T-1).
evidence(reaches(S,L,T)) :- observed(S,L,T), not last(T), step(T-1).

% What to tell the user when these rules cannot use a reaction, or cannot reach a measurement.
unused(R, "it has no substrate") :- reaction(R), not substrate(R,_,_).
unused(R, "it has no product") :- reaction(R), not product(R,_,_).
unused(R, "no Km is known") :- substrate(R,_,_), product(R,_,_), not converts(R,_,_,_).
unused(R, "its products are fixed") :- converts(R,_,_,_), not feeds(R,_,_,_).

reason(S,T, "it is fixed, so no reaction changes it") :- measured(S,T), fixed(S).
reason(S,T, "no reaction with a known Km makes it") :- measured(S,T), not fixed(S), not feeds(_,_,S,_).
reason(S,T, "it falls, and these rules never lower a level") :- observed(S,L,T), observed(S,L0,T-1), L < L0.
reason(S,T, "it rises, and these rules raise a species only to the top level") :-
    observed(S,L,T), observed(S,L0,T-1), L > L0, not top(L).
reason(S,T+1, "the measurements make one rule keep it and another raise it") :- torn(S,T).
