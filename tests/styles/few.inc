# 72 atoms of three types, in a box so thin that an atom meets its own image. Sums of squares show how energy and stress are shared.
# It is off the faces, where LAMMPS's bins would miss pairs in such a box.
lattice fcc 0.8 origin 0.1 0.2 0.15
region box block 0 6 -1 2 0 1
create_box 3 box
create_atoms 1 box basis 2 2 basis 3 3
mass * 1.5
velocity all create 0.6 4711
compute e all pe/atom
compute s all stress/atom NULL virial
compute shares all reduce sumsq c_e c_s[*] fx fy fz
fix 1 all nve
thermo_style custom step temp pe pxx pyy pzz pxy pxz pyz c_shares[*]
thermo_modify format float %.12g
