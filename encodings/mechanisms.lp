% What a pathway may lack, for `symbio discover`: the kinds of candidate, their priors, and the constraints on them.
%
% Reads: substrate/3, product/3, reversible/1, activator/2, inhibitor/2, fixed/1, currency/1.
%
% Also reads: followed(S), if the course of S is fitted; seen(S), if it was measured; stimulus(S); condition(C);
% pulsed(C), if C has a stimulus; and p_moved(Percent), the probability that anything moved by more than noise.
% At most one mechanism is missing at a time. Accept it, and ask again for the next.

#defined followed/1. #defined seen/1. #defined condition/1. #defined pulsed/1. #defined p_moved/1. #defined odds/3.

% ---- The kinds of candidate

% Any species may speed up or slow down any reaction.
abducible(missing(activator(R,S)), mechanism, regulator) :- acting(R), followed(S), not controls(R,S).
abducible(missing(inhibitor(R,S)), mechanism, regulator) :- acting(R), followed(S), not controls(R,S).

% A species may be turned into another, or drained away.
abducible(missing(conversion(S,P)), mechanism, reaction) :- varies(S), varies(P), S != P, not becomes(S,P).
abducible(missing(drain(S)), mechanism, reaction) :- varies(S), not drained(S).

% An enzyme may be more or less active in one condition than at the baseline.
abducible(missing(enzyme_up(R,C)), mechanism, enzyme) :- acting(R), condition(C).
abducible(missing(enzyme_down(R,C)), mechanism, enzyme) :- acting(R), condition(C).

% ---- Constraints. Each names one missing/1.

% A reaction that makes or uses only currency would need a partner.
:- missing(conversion(S,P)), currency(S).
:- missing(conversion(S,P)), currency(P).

% ---- Priors. The candidates of a kind share its weight, in proportion to their odds.

prior(mechanism, nothing, 300).
prior(mechanism, regulator, 600).
prior(mechanism, reaction, 60).
prior(mechanism, enzyme, 2) :- pulsed(C) : condition(C).
% Where nothing was added, it was probably an enzyme that changed.
prior(mechanism, enzyme, 2000) :- condition(C), not pulsed(C).
% These weights, about 3000 in all, are for data in which something moved. Otherwise there is nothing to explain.
prior(mechanism, nothing, 3000 * (100 - Percent) / Percent) :- p_moved(Percent).

% odds(Candidate, Reason, Percent): each reason multiplies the odds. `any` stands for every species or reaction.
odds(enzyme_up(any,C), pulsed, 1) :- pulsed(C).
odds(enzyme_down(any,C), pulsed, 1) :- pulsed(C).

% The percentages below were learned by leaving regulators out of curated models:
% python -m experiments.training.mechanism_odds

% Activators are the commoner.
odds(activator(any,any), kind, 250).

% What is made from nothing, or in a plain cycle with nothing to drive it, is usually under some control.
odds(activator(R,any), source, 520) :- acting(R), not consumes(R), not regulated(R), not reversible(R).
odds(activator(R,any), cycle, 210) :- plain(R,S,P), plain(_,P,S), not regulated(R), not reversible(R).

% So is a reaction that would otherwise feel nothing of the rest of the pathway.
odds(activator(R,any), isolated, 370) :- acting(R), not driven(S) : touches(R,S).

% Decay, binding and equilibria seldom are.
odds(activator(R,any), decay, 76) :- acting(R), not yields(R).
odds(inhibitor(R,any), decay, 57) :- acting(R), not yields(R).
odds(activator(R,any), binding, 31) :- binding(R).
odds(inhibitor(R,any), binding, 47) :- binding(R).
odds(activator(R,any), reversible, 63) :- reversible(R).

% An enzyme with one inhibitor tends to have more regulators.
odds(activator(R,any), inhibited, 210) :- inhibitor(R,_).
odds(inhibitor(R,any), inhibited, 340) :- inhibitor(R,_).

% A species that regulates one reaction tends to regulate others, and so does one that has no other use.
odds(activator(any,S), activates, 240) :- activator(_,S).
odds(inhibitor(any,S), inhibits, 590) :- inhibitor(_,S).
odds(activator(any,S), idle, 480) :- followed(S), not useful(S).

% The more so for a neighbouring reaction.
odds(activator(R,S), neighbour, 150) :- activator(Q,S), adjoins(Q,R).
odds(inhibitor(R,S), neighbour, 370) :- inhibitor(Q,S), adjoins(Q,R).

% Forms of one molecule act alike, as do species that act together elsewhere.
odds(activator(R,S), related, 360) :- activator(R,X), related(X,S).
odds(inhibitor(R,S), related, 580) :- inhibitor(R,X), related(X,S).
odds(activator(R,S), partner, 2600) :- activator(R,X), coactivators(X,S).

% Products inhibit.
odds(inhibitor(R,S), product, 620) :- product(R,S,_).

% ---- The words used above

varies(S) :- followed(S), not fixed(S).
touches(R,S) :- substrate(R,S,_), varies(S).
touches(R,S) :- product(R,S,_), varies(S).
acting(R) :- touches(R,_).
consumes(R) :- substrate(R,S,_), followed(S).
yields(R) :- product(R,S,_), followed(S).
regulates(R,S) :- activator(R,S), followed(S).
regulates(R,S) :- inhibitor(R,S), followed(S).
regulated(R) :- regulates(R,_).
controls(R,S) :- regulates(R,S).
controls(R,S) :- substrate(R,S,_).
controls(R,S) :- product(R,S,_), reversible(R).
useful(S) :- controls(R,S), touches(R,X), X != S.
becomes(S,P) :- substrate(R,S,_), product(R,P,_).
becomes(P,S) :- substrate(R,S,_), product(R,P,_), reversible(R).
drained(S) :- substrate(R,S,_), not yields(R).
binding(R) :- substrate(R,S,_), substrate(R,X,_), varies(S), varies(X), S < X, #count { P : product(R,P,_), varies(P) } = 1.
plain(R,S,P) :- substrate(R,S,_), product(R,P,_), varies(S), varies(P), #count { X : touches(R,X) } = 2.
adjoins(Q,R) :- touches(Q,S), touches(R,S), Q != R, not currency(S).
related(X,S) :- touches(R,X), touches(R,S), X != S, not currency(X), not currency(S).
coactivators(X,S) :- activator(R,X), activator(R,S), followed(X), followed(S), X != S.
driven(S) :- touches(R,S), regulated(R).
driven(S) :- varies(S), #count { X : touches(R,S), touches(R,X) } > 2.
