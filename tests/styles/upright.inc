Three atoms, in a box whose tilts are 0.

3 atoms
2 atom types
0 5 xlo xhi
-1 5 ylo yhi
0 7 zlo zhi
0 0 0 xy xz yz

Atom Type Labels

1 Ar
2 Kr

Masses

1 1.5
2 2

Atoms

1 1 1 1 1 0 0 0
2 2 2.1 1 1 0 -1 0
3 1 4 4.5 6 2 0 0
