"""Prints what each reader finds in a dump: frames, atoms, and the last atom's last position."""

import ase.io
import MDAnalysis

name: str
kind: str
for name, kind in [("a.lammpstrj", "lammps-dump-text"), ("a.lammpstrj.gz", "lammps-dump-text"), ("a.extxyz", "extxyz")]:
    frames: list[ase.Atoms] = ase.io.read(name, index=":", format=kind)
    print(len(frames), len(frames[-1]), *frames[-1].positions[-1])

for name, kind in [("a.lammpstrj", "LAMMPSDUMP"), ("a.lammpstrj.gz", "LAMMPSDUMP"), ("a.extxyz", "XYZ")]:
    universe: MDAnalysis.Universe = MDAnalysis.Universe(name, format=kind, topology_format=kind)
    print(len(universe.trajectory), len(universe.atoms), *universe.trajectory[-1].positions[-1])

ase.io.write("ase.data", ase.io.read("out.data", format="lammps-data", style="atomic"), format="lammps-data")
