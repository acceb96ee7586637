"""What is assumed of kinetics before any measurement."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """Spreads are standard deviations of natural logs."""

    flux_spread: float = 1.5
    """Of reactions' rates, before they are balanced."""
    exchange: float = 1.0
    """How much faster, in logs, a reversible reaction runs each way than an irreversible one."""
    drive: float = 1.0
    """Mean log ratio of a reversible reaction's forward to its backward rate, before balancing."""
    drive_spread: float = 1.5
    detailed_balance: float = 0.5
    """Share of draws in which no cycle of reversible reactions is driven, save through the outside."""
    concentration_spread: float = 1.5
    flux_coupling: float = 0.5
    """A concentration goes with the flux through its species, to this power. At 1, turnover is independent of flux."""
    mass_action: float = 0.4
    """Share of draws in which no substrate or product saturates."""
    max_saturation: float = 0.9
    """In the other draws, saturation is uniform from 0 to this."""
    cooperative: float = 0.25
    """Share of regulators with a Hill coefficient of 2."""
    currency_saturation: float = 0.8
    """The least saturation of enzymes with a currency metabolite, in draws that saturate."""
    imbalance: float = 1e-4
    """A species that cannot balance leaks or is fed at about this share of a typical rate."""
