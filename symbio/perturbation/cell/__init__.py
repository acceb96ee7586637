"""The method for living cells. It was learned from measured knock-downs and inborn errors.

A block makes its substrates back up and spill over, and what lies behind it run short. `routes` finds how easily each
compound is reached in each of those ways, given the reference fluxes, and `responses` what kinetics about those fluxes
do. `effects` turns both into predictions, and `causes` weighs them against measurements.
"""
