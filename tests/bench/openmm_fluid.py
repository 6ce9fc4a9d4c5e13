"""Times the standard Lennard-Jones fluid on OpenMM's OpenCL platform. The arguments are the box edge in cells and
the steps. OpenMM's nm, kJ/mol, amu and ps serve as reduced units."""

import itertools
import sys
import time

import openmm

DENSITY, CUTOFF, TIMESTEP, TEMPERATURE, BOLTZMANN = 0.8442, 2.5, 0.005, 1.44, 0.00831446
BASIS = [(0.0, 0.0, 0.0), (0.5, 0.5, 0.0), (0.5, 0.0, 0.5), (0.0, 0.5, 0.5)]
WARMUP_STEPS = 20


def main(cells: int, steps: int) -> None:
    spacing: float = (4 / DENSITY) ** (1 / 3)
    sites: list[openmm.Vec3] = [
        openmm.Vec3(*((c + b) * spacing for c, b in zip(cell, site)))
        for cell in itertools.product(range(cells), repeat=3)
        for site in BASIS
    ]
    system, pairs, edge = openmm.System(), openmm.NonbondedForce(), cells * spacing
    system.setDefaultPeriodicBoxVectors((edge, 0, 0), (0, edge, 0), (0, 0, edge))
    pairs.setNonbondedMethod(openmm.NonbondedForce.CutoffPeriodic)
    pairs.setCutoffDistance(CUTOFF)
    pairs.setUseDispersionCorrection(False)
    for _ in sites:
        system.addParticle(1)
        pairs.addParticle(0, 1, 1)
    system.addForce(pairs)

    integrator, platform = openmm.VerletIntegrator(TIMESTEP), openmm.Platform.getPlatformByName("OpenCL")
    context = openmm.Context(system, integrator, platform, {"Precision": "mixed"})
    context.setPositions(sites)
    context.setVelocitiesToTemperature(TEMPERATURE / BOLTZMANN, 1)

    def run(count: int) -> float:
        start = time.perf_counter()
        integrator.step(count)
        context.getState(getPositions=True)  # waits for the device
        return time.perf_counter() - start

    run(WARMUP_STEPS)
    seconds = run(steps)
    energy = context.getState(getEnergy=True).getPotentialEnergy().value_in_unit(openmm.unit.kilojoule_per_mole)
    print(f"OpenMM {openmm.__version__} on {platform.getPropertyValue(context, 'DeviceName')}")
    print(f"Loop time of {seconds} on 1 procs for {steps} steps, with a potential energy of {energy / len(sites)}")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
