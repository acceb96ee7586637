% Qualitative kinetics: a species leaves its baseline only when the reactions around it push it.
%
% Reads: species/1, fixed/1, currency/1, stimulus/1, reaction/1, substrate/3, product/3, reversible/1,
%        activator/2, inhibitor/2, km_level/3, observed/3, observed_change/3, baseline/2, moves/4,
%        net_change/3, forecast/4, unforeseen/1, exempt/1, band/1, level/1, step/1.
%
% change(S,D,T) says that S lies D bands above its baseline at step T; step 0 is the baseline. Unmeasured changes
% are abduced, and a world stands only if these rules account for every change, measured or not.
% The comments that start with "say" are the sentences of `symbio explain`.

% No rule is certain, so no measurement can make the problem unsatisfiable.
noisy.

later(T) :- step(T), T > 0.
measured(S,T) :- observed(S,_,T).

% ---- What is measured, and what is abduced

conc(S,L,T) :- observed(S,L,T).
change(S,0,0) :- species(S).
change(S,D,T) :- observed_change(S,D,T), later(T).
change(S,L-L0,T) :- observed(S,L,T), later(T), conc(S,L0,0), not observed_change(S,_,T).

% A fixed species stays where it is, unless it is the stimulus or was seen to move.
steady(S) :- fixed(S), not stimulus(S), not measured(S,T) : later(T).
change(S,0,T) :- steady(S), later(T).

% Any other change may be assumed. Its prior is the forecast of sampled kinetics; with none, small is likelier.
abducible(change(S,D,T), shift(S,T), D) :- species(S), later(T), band(D), not measured(S,T), not steady(S).
prior(shift(S,T), D, W) :- forecast(S,D,T,W).
prior(shift(S,T), D, 60 / (2 + |D|)) :- abducible(_, shift(S,T), D), not forecast(S,D,T,_).

% So may a baseline level that is not known.
conc(S,L,0) :- baseline(S,L), not measured(S,0).
abducible(conc(S,L,0), start(S), L) :- species(S), level(L), not baseline(S,_), not measured(S,0).

% ---- How a change in one species acts on a reaction

% A reaction with a great many substrates, such as biomass, is a lumped drain that none of them controls.
lumped(R) :- reaction(R), #count { X : substrate(R,X,_) } > 10.

speeds(X,R) :- substrate(R,X,_), not lumped(R).
% say: {X} activates {R}.
speeds(X,R) :- activator(R,X).
% say: {R} is reversible, so its product {X} holds it back.
slows(X,R) :- product(R,X,_), reversible(R), not substrate(R,X,_), not lumped(R).
% say: {X} inhibits {R}.
slows(X,R) :- inhibitor(R,X).

% An enzyme runs at full speed when its substrate is well above Km. Where Km is unknown, that is abduced.
% A reversible reaction follows the ratio of its sides however saturated it is, whichever side was written first.
saturated(R,X) :- km_level(R,X,K), conc(X,L,0), L >= K+2, not reversible(R).
saturated(R,X) :- unknown_km(R,X,far_below).
abducible(unknown_km(R,X,Where), km(R,X), Where) :-
    substrate(R,X,_), speeds(X,R), not reversible(R), not km_level(R,X,_), not currency(X), not steady(X),
    Where = (near; far_below).
% say unknown_km(R,X,far_below): {R} is saturated with {X}
% say unknown_km(R,X,near): {R} is not saturated with {X}
kind(km(R,X), km) :- abducible(_, km(R,X), _).

% Currency takes part in too many reactions to say anything, unless it was measured or regulates.
heeded(X,R,T) :- speeds(X,R), later(T), not currency(X).
heeded(X,R,T) :- slows(X,R), later(T), not currency(X).
heeded(X,R,T) :- speeds(X,R), later(T), stimulus(X).
heeded(X,R,T) :- speeds(X,R), measured(X,T), later(T).
heeded(X,R,T) :- slows(X,R), measured(X,T), later(T).
heeded(X,R,T) :- activator(R,X), later(T).
heeded(X,R,T) :- inhibitor(R,X), later(T).

above(S,T) :- change(S,D,T), D > 0.
below(S,T) :- change(S,D,T), D < 0.

% More substrate or activator makes a reaction faster, unless the enzyme is saturated. Less makes it slower.
faster(R,X,T) :- speeds(X,R), heeded(X,R,T), above(X,T), not saturated(R,X).
slower(R,X,T) :- speeds(X,R), heeded(X,R,T), below(X,T), not saturated(R,X).

% More inhibitor, or more product of a reversible reaction, makes it slower. Less makes it faster.
slower(R,X,T) :- slows(X,R), heeded(X,R,T), above(X,T), not saturated(R,X).
faster(R,X,T) :- slows(X,R), heeded(X,R,T), below(X,T), not saturated(R,X).

% ---- How a reaction acts on a species

makes(R,S) :- net_change(R,S,1).
uses(R,S) :- net_change(R,S,-1).
balanced(S) :- species(S), not fixed(S), not currency(S), not stimulus(S), not exempt(S).

% X raises S when it makes S's production faster or its consumption slower, and lowers it the other way round.
% say: {X:change T}, so {R} makes {S} faster.
pushes(X,S,up,T) :- makes(R,S), faster(R,X,T), X != S, balanced(S).
% say: {X:change T}, so {R} uses {S} more slowly.
pushes(X,S,up,T) :- uses(R,S), slower(R,X,T), X != S, balanced(S).
% say: {X:change T}, so {R} makes {S} more slowly.
pushes(X,S,down,T) :- makes(R,S), slower(R,X,T), X != S, balanced(S).
% say: {X:change T}, so {R} uses {S} faster.
pushes(X,S,down,T) :- uses(R,S), faster(R,X,T), X != S, balanced(S).
pushed(S,Way,T) :- pushes(_,S,Way,T).

% ---- What accounts for a change

% A species may lie above its baseline when it is pushed up, and below when it is pushed down.
caused(S,T) :- above(S,T), pushed(S,up,T).
caused(S,T) :- below(S,T), pushed(S,down,T).

% With no push it may stay where it was, or relax towards its baseline.
% say: Already by the step before, {S:change T-1}. It has stayed there or eased back, which takes no push.
caused(S,T) :- balanced(S), change(S,D,T), change(S,Before,T-1), 0 < D, D <= Before.
% say: Already by the step before, {S:change T-1}. It has stayed there or eased back, which takes no push.
caused(S,T) :- balanced(S), change(S,D,T), change(S,Before,T-1), 0 > D, D >= Before.

% A change that the reactions cause is accounted for.
accounted(S,T) :- caused(S,T), cause(S,pathway,T).

% Any other change takes a cause outside the pathway, or an error of measurement.
% say: Nothing in the pathway pushes {S} this way. It takes an outside cause, or an error of measurement.
accounted(S,T) :- moved(S,T), not caused(S,T), cause(S,outside,T).
moved(S,T) :- change(S,D,T), D != 0.
abducible(cause(S,Where,T), cause(S,T), Where) :- balanced(S), later(T), Where = (pathway; outside).
% say cause(S,outside,T): {S} moved, though nothing in the pathway pushes it that way
kind(cause(S,T), cause) :- balanced(S), later(T).

% A species may always stay at its baseline.
% say: {S} stays at its baseline, which needs no cause.
accounted(S,T) :- balanced(S), later(T), change(S,0,T).

% When one measured species pushes another, that one moves or is buffered. So a lack of response speaks for saturation.
tested(S,T) :- pushes(X,S,_,T), measured(X,T), measured(S,T).
abducible(buffered(S,Answer,T), buffer(S,T), Answer) :- balanced(S), later(T), measured(S,T), Answer = (no; yes).
% say buffered(S,yes,T): {S} stayed put, though the changes around it should have moved it
kind(buffer(S,T), buffer) :- balanced(S), later(T), measured(S,T).
:- tested(S,T), moved(S,T), buffered(S,yes,T).
:- tested(S,T), not moved(S,T), buffered(S,no,T).

% The stimulus, fixed species, currency and exempt species are not held to a balance.
% say: The rules do not hold {S} to a balance, and so do not ask what moves it.
accounted(S,T) :- species(S), later(T), not balanced(S).

% ---- Levels

% A change that is accounted for takes a species from its baseline level to another.
conc(S,L,T) :- accounted(S,T), change(S,D,T), conc(S,L0,0), moves(S,L0,D,L), not measured(S,T).

evidence(accounted(S,T)) :- measured(S,T), later(T).
:- species(S), later(T), not conc(S,_,T).

% ---- What might account for a measurement that the pathway does not

% say higher(S): {S} lies far above what the other measurements predict
% say lower(S): {S} lies far below what the other measurements predict
% say faster(R): {R} runs faster than the pathway says
% say slower(R): {R} runs more slowly than the pathway says
remedy(higher(S), faster(R)) :- measured(S,_), balanced(S), makes(R,S).
remedy(higher(S), slower(R)) :- measured(S,_), balanced(S), uses(R,S).
remedy(lower(S), slower(R)) :- measured(S,_), balanced(S), makes(R,S).
remedy(lower(S), faster(R)) :- measured(S,_), balanced(S), uses(R,S).
remedy(cause(S,outside,T), Way) :- remedy(higher(S), Way), observed_change(S,D,T), D > 0.
remedy(cause(S,outside,T), Way) :- remedy(lower(S), Way), observed_change(S,D,T), D < 0.

% A species that stays put for a whole step is a surprise when the measured species all drive it one way, one of them hard.
drives(X,R,S,N*D/|D|,T) :- speeds(X,R), acts(R,S,N,T), observed_change(X,D,T), D != 0, X != S.
drives(X,R,S,-N*D/|D|,T) :- slows(X,R), acts(R,S,N,T), observed_change(X,D,T), D != 0, X != S.
acts(R,S,N,T) :- observed_change(S,0,T), observed_change(S,0,T-1), balanced(S), net_change(R,S,N).
% say ignores(R,X): {R} does not respond to the change in {X}
remedy(buffered(S,yes,T), ignores(R,X)) :-
    drives(X,R,S,Way,T), observed_change(X,D,T), |D| > 1, not drives(_,_,S,-Way,T).

unused(R, "it has over 10 substrates") :- lumped(R).
unused(R, "it changes only fixed species, currency or the stimulus") :-
    reaction(R), not balanced(S) : net_change(R,S,_); not exempt(S) : net_change(R,S,_).

% The less that kinetics foresaw of the measurements, the likelier is a cause outside the pathway: up to one in four.
prior(cause, outside, 30 * Percent) :- unforeseen(Percent), Percent > 0.

% The default probabilities, in ten-thousandths. `python -m experiments.training.kinetic_defaults --write` learns them.
prior(buffer, no, 6344). prior(buffer, yes, 3656).
prior(cause, outside, 312). prior(cause, pathway, 9688).
prior(km, far_below, 3913). prior(km, near, 6087).
